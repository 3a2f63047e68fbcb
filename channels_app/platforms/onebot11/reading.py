"""OneBot 11's messages and members, with what NapCat and LLOneBot add to the standard."""

from collections.abc import Awaitable, Callable, Sequence
from functools import partial
from typing import Any

from athena.core.phrases import phrase
from channels_app.platforms.bridge import Frame, chat_id
from channels_app.platforms.interface import Link, Media, PlatformError, Said
from channels_app.platforms.lookups import Lookups
from channels_app.platforms.notes import one_line, titled
from channels_app.platforms.onebot11.segments import segments_of
from channels_app.platforms.qq import cards, faces
from channels_app.platforms.qq.hearing import Member
from channels_app.platforms.qq.parts import EVERYONE, At, Forward, Part, Post, Quote
from channels_app.platforms.qq.sending import number

CONVERT_SECONDS = 8
_RANKS = ("owner", "admin", "member")


def member_in(data: Frame) -> Member:
    name = str(data.get("card") or data.get("nickname") or "")
    rank = data["role"] if data.get("role") in _RANKS else None
    return Member(str(data.get("user_id")), name, rank, float(data.get("shut_up_timestamp") or 0))


class Reader:
    def __init__(self, link: Link, ask: Callable[..., Awaitable[Any]]) -> None:
        self.link, self.ask, self.lookups = link, ask, Lookups()
        self.group_names: dict[str, str] = {}

    async def member(self, chat: str, person: str) -> Member:
        found = {}
        if chat.startswith("group:"):
            found = await self.ask("get_group_member_info", dict, group_id=number(chat), user_id=number(person))
        found = found or await self.ask("get_stranger_info", dict, user_id=number(person))
        return member_in(found)._replace(id=person)

    async def message(self, chat: str, id: str) -> Post:
        found = await self.ask("get_msg", dict, message_id=number(id))
        # The standard's answer says neither where it was said nor, outside `sender`, by whom.
        known = {"message_type": chat.partition(":")[0], "group_id": number(chat), "message_id": id}
        post = self.post(known | {"user_id": found["sender"]["user_id"]} | found)
        if post.heading.chat != chat and not (post.heading.is_private and chat.startswith("private:")):
            raise PlatformError("It was said in another chat.")
        return post

    async def forwarded(self, id: str) -> Sequence[tuple[str, Sequence[Part]]]:
        found = await self.ask("get_forward_msg", dict, id=id, message_id=id)
        return self._log(found.get("messages") or found.get("message"))

    def post(self, frame: Frame) -> Post:
        is_private, sender = frame["message_type"] == "private", member_in(frame.get("sender") or {})
        anonymous = frame.get("anonymous") or {}  # all of them have one user_id
        heading = Said(
            chat=chat_id(is_private=is_private, own_id=frame["user_id" if is_private else "group_id"]),
            is_private=is_private,
            id=str(frame["message_id"]),
            sender_id=f"anonymous:{anonymous['id']}" if anonymous else str(frame["user_id"]),
            sender_name=anonymous.get("name") or sender.name,
            sender_rank=None if is_private or anonymous else sender.rank,
            chat_name=None if is_private else frame.get("group_name") or self.group_names.get(str(frame["group_id"])),
            text="",
            time=frame.get("time"),
        )
        return Post(heading, self._parts(frame["message"]))

    def _parts(self, message: Any) -> list[Part]:
        return [part for kind, data in segments_of(message) if (part := self._part(kind, data)) != ""]

    def _part(self, kind: str, data: Frame) -> Part:
        match kind:
            case "text":
                return str(data.get("text", ""))
            case "at":
                return EVERYONE if data["qq"] == "all" else At(str(data["qq"]), str(data.get("name") or ""))
            case "reply":
                return Quote(str(data["id"]), str(data.get("text") or ""))
            case "face":
                name = data["raw"].get("faceText") if isinstance(data.get("raw"), dict) else ""
                return faces.written(data.get("id"), name=name or "", result=data.get("resultId"))
            case "dice" | "rps":
                return faces.written(faces.DICE if kind == "dice" else faces.HANDS, result=data.get("result"))
            case "poke" | "shake":
                return "[戳一戳]"
            case "forward":
                return Forward(str(data.get("id")), self._log(data.get("content")))
            case "keyboard":  # the buttons under a Markdown card
                return ""
        return self._media(kind, data) or f"[{one_line(kind, 40)}]"

    def _media(self, kind: str, data: Frame) -> Media | Forward | None:
        match kind:
            case "image" | "mface":
                is_plain = kind == "image" and str(data.get("sub_type") or data.get("subType") or 0) == "0"
                is_sticker = not is_plain or "emoji_id" in data  # NapCat gives a market sticker as an image
                meaning, url = str(data.get("summary") or "").strip("[]"), data.get("url") or data.get("file")
                return Media("sticker" if is_sticker else "image", meaning, self.link.fetcher(url))
            case "record":
                return Media("voice", fetch=partial(self._fetch_voice, data))
            case "video":
                return Media("video")
            case "file" | "onlinefile" | "flashtransfer" | "flash_file":
                return titled("file", data.get("name") or data.get("file") or data.get("fileName") or data.get("title"))
            case "json":
                return cards.from_json(data.get("data"))
            case "xml":
                return cards.from_xml(str(data.get("data")))
            case "markdown":
                return cards.from_markdown(str(data.get("content") or data.get("data") or ""))
            case "share" | "music":
                return titled("card", data.get("title"), data.get("content"), address=data.get("url"))
            case "location":
                place = f"({data.get('lat')}, {data.get('lon')})"
                return titled("location", data.get("title"), data.get("content"), address=place)
            case "contact":
                return titled("contact", f"{'QQ群' if data.get('type') == 'group' else 'QQ'} {data.get('id')}")
        return None

    def _log(self, messages: Any) -> list[tuple[str, Sequence[Part]]]:
        """NapCat gives whole messages, LLOneBot calls their segments `content`, and the standard gives nodes."""
        nodes = [each.get("data") or each for each in messages] if isinstance(messages, list) else []
        return [
            (member_in(each.get("sender") or each).name, self._parts(each.get("message") or each.get("content") or []))
            for each in nodes
        ]

    async def _fetch_voice(self, data: Frame) -> bytes:
        """QQ's own file is SILK, so the bridge is asked to convert it."""
        convert = partial(self.ask, "get_record", dict, file=data.get("file"), out_format="mp3")
        converted = await self.lookups.find("recording", convert, seconds=CONVERT_SECONDS) or {}
        if converted.get("base64"):
            return await self.link.download(f"base64://{converted['base64']}")
        original = await self.link.download(data["url"]) if str(data.get("url")).startswith("http") else b""
        if not original or b"#!SILK" in original[:10]:
            raise PlatformError(phrase("The bridge did not convert it. In LLOneBot, turn on enableLocalFile2Url."))
        return original
