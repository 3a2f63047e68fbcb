"""What members do, as OneBot 11's notices tell it."""

from collections.abc import Iterator

from channels_app.platforms.bridge import Frame, chat_id
from channels_app.platforms.interface import Event
from channels_app.platforms.qq.hearing import Hearing


def chat_of(frame: Frame) -> str:
    return chat_id(is_private=not frame.get("group_id"), own_id=frame.get("group_id") or frame.get("user_id"))


def events_in(frame: Frame, hearing: Hearing) -> Iterator[Event]:
    person, operator, at = str(frame.get("user_id")), str(frame.get("operator_id")), frame.get("time", 0)
    chat = chat_of(frame)
    match frame["notice_type"], frame.get("sub_type"):
        case "group_increase" | "group_decrease" as notice, _:
            yield from hearing.came_or_went(chat, person, at, has_come=notice == "group_increase")
        case "notify", "poke":  # in private, NapCat's `user_id` is the friend, whoever poked
            yield from hearing.poked(chat, str(frame.get("sender_id") or person), str(frame["target_id"]), at)
        case "group_msg_emoji_like", _ if frame.get("is_add", True):
            for like in frame["likes"]:
                yield from hearing.reacted(chat, person, str(frame["message_id"]), str(like["emoji_id"]), at)
        case "group_admin", change:
            yield from hearing.ranked(chat, person, is_admin=change == "set")
        case "group_ban", change if person == "0":
            yield from hearing.hushed(chat, operator, at, is_on=change == "ban")
        case "group_ban", change:
            yield from hearing.banned(chat, operator, person, frame["duration"] if change == "ban" else 0, at)
        case "group_card", _ if frame["card_new"]:
            hearing.chats[chat].names[person] = str(frame["card_new"])
        case "group_card", _:
            hearing.chats[chat].names.pop(person, None)
