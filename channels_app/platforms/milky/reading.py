"""Milky's messages, members and events."""

from collections.abc import Iterator, Sequence

from channels_app.platforms.bridge import chat_id
from channels_app.platforms.interface import Event, Link, Media, Said
from channels_app.platforms.milky.api import Json, MilkyApi
from channels_app.platforms.notes import one_line, titled
from channels_app.platforms.qq import cards, faces
from channels_app.platforms.qq.hearing import Hearing, Member
from channels_app.platforms.qq.parts import EVERYONE, At, Forward, Part, Post, Quote
from channels_app.platforms.qq.sending import number


def member_in(data: Json) -> Member:
    name = data.get("card") or data.get("nickname") or ""
    return Member(str(data.get("user_id")), name, data.get("role"), data.get("shut_up_end_time") or 0)


def chat_of(message: Json) -> str:
    return chat_id(is_private=message["message_scene"] != "group", own_id=message["peer_id"])


def acts_in(kind: str, data: Json, at: float, hearing: Hearing) -> Iterator[Event]:
    chat = chat_id(is_private=False, own_id=data.get("group_id"))
    person, operator = str(data.get("user_id")), str(data.get("operator_id"))
    match kind:
        case "group_nudge":
            yield from hearing.poked(chat, str(data["sender_id"]), str(data["receiver_id"]), at)
        case "friend_nudge" if not data["is_self_send"]:
            whom = hearing.her if data["is_self_receive"] else person
            yield from hearing.poked(chat_id(is_private=True, own_id=person), person, whom, at)
        case "group_message_reaction" if data["is_add"]:
            yield from hearing.reacted(chat, person, str(data["message_seq"]), data["face_id"], at)
        case "group_member_increase" | "group_member_decrease":
            yield from hearing.came_or_went(chat, person, at, has_come=kind == "group_member_increase")
        case "group_admin_change":
            yield from hearing.ranked(chat, person, is_admin=data["is_set"])
        case "group_mute":
            yield from hearing.banned(chat, operator, person, data["duration"], at)
        case "group_whole_mute":
            yield from hearing.hushed(chat, operator, at, is_on=data["is_mute"])


class Reader:
    def __init__(self, link: Link, api: MilkyApi) -> None:
        self.link, self.api = link, api

    async def member(self, chat: str, person: str) -> Member:
        if chat.startswith("private:"):
            return member_in(await self.api.call("get_user_profile", user_id=number(person)) | {"user_id": person})
        found = await self.api.call("get_group_member_info", group_id=number(chat), user_id=number(person))
        return member_in(found["member"])

    async def message(self, chat: str, id: str) -> Post:
        scene = "friend" if chat.startswith("private:") else "group"
        found = await self.api.call("get_message", message_scene=scene, peer_id=number(chat), message_seq=number(id))
        return self.post(found["message"])

    async def forwarded(self, id: str) -> Sequence[tuple[str, Sequence[Part]]]:
        found = await self.api.call("get_forwarded_messages", forward_id=id)
        return [(each["sender_name"], list(map(self._part, each["segments"]))) for each in found["messages"]]

    def post(self, message: Json) -> Post:
        is_private = message["message_scene"] != "group"
        sender = member_in(message.get("group_member") or message.get("friend") or {})
        heading = Said(
            chat=chat_of(message),
            is_private=is_private,
            id=str(message["message_seq"]),
            sender_id=str(message["sender_id"]),
            sender_name=sender.name if sender.id == str(message["sender_id"]) else "",
            sender_rank=sender.rank,
            chat_name=None if is_private else (message.get("group") or {}).get("group_name"),
            text="",
            time=message.get("time"),
        )
        return Post(heading, list(map(self._part, message["segments"])))

    def _part(self, segment: Json) -> Part:
        data = segment.get("data") or {}
        match segment["type"]:
            case "text":
                return str(data["text"])
            case "mention":
                return At(str(data["user_id"]), data.get("name") or "")
            case "mention_all":
                return EVERYONE
            case "face":
                return faces.written(data["face_id"])
            case "reply":
                words = (each["data"]["text"] for each in data.get("segments") or [] if each["type"] == "text")
                return Quote(str(data["message_seq"]), "".join(words))
            case "forward":
                return Forward(data["forward_id"], preview=data.get("preview") or [])
        return self._media(segment["type"], data) or f"[{one_line(segment['type'], 40)}]"

    def _media(self, kind: str, data: Json) -> Media | Forward | None:
        fetch = self.link.fetcher(data.get("temp_url") or data.get("url"))
        match kind:
            case "image" | "market_face":
                is_sticker = kind == "market_face" or data.get("sub_type") == "sticker"
                meaning = (data.get("summary") or "").strip("[]")
                return Media("sticker" if is_sticker else "image", "" if meaning == "图片" else meaning, fetch)
            case "record":
                return Media("voice", fetch=fetch)
            case "video":
                return Media("video")
            case "file":
                return titled("file", data.get("file_name"))
            case "light_app":
                return cards.from_json(data["json_payload"])
            case "xml":
                return cards.from_xml(data["xml_payload"])
            case "markdown":
                return cards.from_markdown(data["content"])
        return None
