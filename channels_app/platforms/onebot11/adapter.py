import base64
import re
from collections.abc import Iterator
from functools import partial
from typing import Any

from athena.core.phrases import phrase
from channels_app.platforms.bridge import BridgeAdapter, Frame, chat_id
from channels_app.platforms.description import Ability
from channels_app.platforms.interface import (
    Event,
    Joined,
    Left,
    Media,
    Outgoing,
    PlatformError,
    Recalled,
    Refused,
    Roster,
    Said,
    SignInRefused,
    TryLater,
)
from channels_app.platforms.onebot11.segments import segments_of

_OTHER_MEDIA = {"video": "video", "file": "file", "forward": "file", "json": "file", "xml": "file"}
# The standard has no code for these, so the bridge's wording decides.
_TOO_FAST = re.compile(r"rate.?limit|too (many|frequent|fast)|频繁|频率", re.I)
_MAY_HAVE_GONE = re.compile(r"time.?out|timed out|超时", re.I)


class OneBot11(BridgeAdapter):
    def __init__(self, *arguments: Any) -> None:
        super().__init__(*arguments)
        self.group_names: dict[str, str] = {}

    async def run(self) -> None:
        if self.socket.headers.get("x-client-role", "universal").lower() != "universal":
            raise SignInRefused(
                phrase("The bridge opened separate API and Event sockets. Set it to use one Universal socket.")
            )
        await self.link.online(self.socket.headers.get("x-self-id", ""))
        await super().run()

    async def greet(self) -> None:
        """Nothing is replayed, so who left while the line was down is found by asking."""
        asks = {Ability.IMAGE: "can_send_image", Ability.VOICE: "can_send_record"}
        lacks = [ability for ability, ask in asks.items() if (await self._ask(ask, dict)).get("yes") is False]
        await self.link.lacks(dict.fromkeys(lacks, phrase("The bridge says that it cannot.")))
        self.group_names = {
            str(each["group_id"]): each["group_name"] for each in await self._ask("get_group_list", list)
        }
        for chat in await self.link.groups():
            members = await self._ask("get_group_member_list", list, group_id=_number(chat.partition(":")[2]))
            if members:
                await self.link.hear(Roster(chat, [str(each["user_id"]) for each in members]))

    async def _ask(self, action: str, shape: type, **params: Any) -> Any:
        data = (await self.call(action, params)).get("data")
        return data if isinstance(data, shape) else shape()

    def events_in(self, frame: Frame) -> Iterator[Event]:
        if frame.get("post_type") == "message" and str(frame["user_id"]) != str(frame["self_id"]):
            yield self._said(frame)
        elif frame.get("post_type") == "notice":
            notice, person = frame["notice_type"], str(frame.get("user_id"))
            group = chat_id(is_private=False, own_id=frame.get("group_id"))
            if notice == "group_recall":
                yield Recalled(group, str(frame["message_id"]))
            elif notice == "friend_recall":
                yield Recalled(chat_id(is_private=True, own_id=person), str(frame["message_id"]))
            elif notice in ("group_increase", "group_decrease") and person != str(frame["self_id"]):
                yield Joined(group, person) if notice == "group_increase" else Left(group, person)

    def _said(self, frame: Frame) -> Said:
        words, media, quotes, mentions_her = [], [], None, False
        for kind, data in segments_of(frame["message"]):
            if kind == "text":
                words.append(str(data.get("text", "")))
            elif kind == "at":
                is_her = str(data["qq"]) == str(frame["self_id"])
                mentions_her |= is_her
                words.append(self.link.mention(is_her, str(data.get("name") or data["qq"])))
            elif kind == "reply":
                quotes = str(data["id"])
            elif found := self._media(kind, data):
                media.append(found)
        is_private, sender = frame["message_type"] == "private", frame.get("sender") or {}
        anonymous = frame.get("anonymous") or {}  # all of them have one user_id
        return Said(
            chat=chat_id(is_private=is_private, own_id=frame["user_id" if is_private else "group_id"]),
            is_private=is_private,
            id=str(frame["message_id"]),
            sender_id=f"anonymous:{anonymous['id']}" if anonymous else str(frame["user_id"]),
            sender_name=anonymous.get("name") or sender.get("card") or sender.get("nickname") or "",
            chat_name=None if is_private else frame.get("group_name") or self.group_names.get(str(frame["group_id"])),
            text="".join(words),
            time=frame.get("time"),
            mentions_her=mentions_her,
            quotes=quotes,
            media=media,
        )

    def _media(self, kind: str, data: Frame) -> Media | None:
        note = str(data.get("summary") or data.get("name") or "").strip("[]")
        if kind == "face":
            return Media(
                "sticker",
                str((data.get("raw") or {}).get("faceText") or "") if isinstance(data.get("raw"), dict) else "",
            )
        if kind == "record":
            return Media("voice", fetch=partial(self._fetch_voice, data))
        if kind in ("image", "mface"):
            is_sticker = kind == "mface" or str(data.get("sub_type") or data.get("subType") or 0) != "0"
            return Media(
                "sticker" if is_sticker else "image", note, self.link.fetcher(data.get("url") or data.get("file"))
            )
        return Media(_OTHER_MEDIA[kind], note) if kind in _OTHER_MEDIA else None

    async def _fetch_voice(self, data: Frame) -> bytes:
        """QQ's own file is SILK, so the bridge is asked to convert it."""
        converted = await self._ask("get_record", dict, file=data.get("file"), out_format="mp3")
        return await self.link.download(f"base64://{converted['base64']}" if converted.get("base64") else data["url"])

    async def send(self, outgoing: Outgoing) -> str:
        # Always an array: a string would be searched for CQ codes.
        message: list[Frame] = [{"type": "reply", "data": {"id": outgoing.quotes}}] if outgoing.quotes else []
        if file := outgoing.file:
            data = {"file": f"base64://{base64.b64encode(file.content).decode()}"}
            sticker = {"sub_type": 1} if file.kind == "sticker" else {}
            message.append(
                {"type": {"voice": "record", "video": "video"}.get(file.kind, "image"), "data": data | sticker}
            )
        else:
            message.append({"type": "text", "data": {"text": outgoing.text}})
        action, key = ("send_private_msg", "user_id") if outgoing.is_private else ("send_group_msg", "group_id")
        answer = await self.call(action, {key: _number(outgoing.chat.partition(":")[2]), "message": message})
        if answer["retcode"] == 0:
            return str((answer.get("data") or {}).get("message_id") or "")
        words = answer.get("wording") or answer.get("message") or answer.get("msg") or ""
        cause = phrase("The bridge answered {}: {}", answer["retcode"], words)
        if answer["retcode"] == 1 or _MAY_HAVE_GONE.search(cause):  # 1: it was only queued
            raise PlatformError(cause)
        raise TryLater(cause) if _TOO_FAST.search(cause) else Refused(cause)


def _number(own_id: str) -> int | str:
    return int(own_id) if own_id.isdecimal() else own_id
