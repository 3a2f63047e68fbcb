import base64
from collections.abc import Iterator
from contextlib import suppress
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
    TryLater,
    before_sending,
)

_MEDIA = {"image": "image", "voice": "voice", "audio": "voice", "video": "video", "file": "file"}
_TOO_FAST = range(36000, 37000)
_MAY_HAVE_GONE = (range(20000, 30000), range(33000, 34000))  # a fault in the bridge, or on its network


class OneBot12(BridgeAdapter):
    """Ids start with PLATFORM/, since one socket may speak for several."""

    async def run(self) -> None:
        await self.link.online("")
        await super().run()

    async def greet(self) -> None:
        bots = (await self._ask("get_status", {}))["bots"]
        await self.link.online(", ".join(each["self"]["user_id"] for each in bots))
        if "upload_file" not in await self._ask("get_supported_actions", {}):
            await self.link.lacks(
                dict.fromkeys([Ability.IMAGE, Ability.VIDEO, Ability.VOICE], phrase("The bridge says that it cannot."))
            )
        accounts = {each["self"]["platform"]: each["self"] for each in bots}
        for chat in await self.link.groups():
            platform, where = _place_of(chat)
            action = f"get_{where.pop('detail_type')}_member_list"
            with suppress(PlatformError):
                if members := await self._ask(action, where, self=accounts.get(platform)):
                    await self.link.hear(Roster(chat, [f"{platform}/{each['user_id']}" for each in members]))

    def events_in(self, frame: Frame) -> Iterator[Event]:
        kind, detail, person = frame.get("type"), frame.get("detail_type", ""), frame.get("user_id", "")
        if kind not in ("message", "notice") or (person == frame["self"]["user_id"] and "delete" not in detail):
            return
        person = f"{frame['self']['platform']}/{person}"
        if kind == "message":
            yield self._said(frame, person)
        elif detail.endswith("_message_delete"):
            yield Recalled(_chat_of(frame), frame["message_id"])
        elif detail in ("group_member_increase", "channel_member_increase"):
            yield Joined(_chat_of(frame), person)
        elif detail in ("group_member_decrease", "channel_member_decrease"):
            yield Left(_chat_of(frame), person)
        elif detail == "guild_member_decrease":
            yield Left(f"{frame['self']['platform']}/channel:{frame['guild_id']}/", person, is_prefix=True)

    def _said(self, frame: Frame, person: str) -> Said:
        words, media, quotes, mentions_her = [], [], None, False
        for kind, data in ((each["type"], each.get("data") or {}) for each in frame["message"]):
            if kind == "text":
                words.append(data["text"])
            elif kind in ("mention", "mention_all"):
                is_her = data.get("user_id") == frame["self"]["user_id"]
                mentions_her |= is_her
                words.append(self.link.mention(is_her, data.get("user_id", "all")))
            elif kind == "reply":
                quotes = data["message_id"]
            elif kind in _MEDIA:
                media.append(Media(_MEDIA[kind], fetch=partial(self._fetch, data["file_id"], frame["self"])))
        # The standard has no field for a name, so bridges add their own, such as qq.nickname.
        names = (value for key, value in frame.items() if key.endswith(("user_name", "nickname")) and value)
        return Said(
            chat=_chat_of(frame),
            is_private=frame["detail_type"] == "private",
            id=frame["message_id"],
            sender_id=person,
            sender_name=str(next(names, "")),
            text="".join(words),
            time=frame.get("time"),
            mentions_her=mentions_her,
            quotes=quotes,
            media=media,
            context={"self": frame["self"]},  # one socket may carry several accounts
        )

    async def _fetch(self, file_id: str, account: Frame) -> bytes:
        try:
            return await self.link.download(
                (await self._ask("get_file", {"file_id": file_id, "type": "url"}, self=account))["url"]
            )
        except (PlatformError, KeyError):
            return base64.b64decode(
                (await self._ask("get_file", {"file_id": file_id, "type": "data"}, self=account))["data"]
            )

    async def send(self, outgoing: Outgoing) -> str:
        message: list[Frame] = [{"type": "reply", "data": {"message_id": outgoing.quotes}}] if outgoing.quotes else []
        if file := outgoing.file:
            upload = {"type": "data", "name": file.name, "data": base64.b64encode(file.content).decode()}
            with before_sending():
                file_id = (await self._ask("upload_file", upload, **outgoing.context))["file_id"]
            message.append({"type": file.kind, "data": {"file_id": file_id}})
        else:
            message.append({"type": "text", "data": {"text": outgoing.text}})
        sent = await self._ask("send_message", _place_of(outgoing.chat)[1] | {"message": message}, **outgoing.context)
        return str(sent["message_id"])

    async def _ask(self, /, action: str, params: Frame, **envelope: Any) -> Any:
        answer = await self.call(action, params, **envelope)
        if (code := answer["retcode"]) == 0:
            return answer["data"]
        cause = phrase("The bridge answered {}: {}", code, answer.get("message") or "")
        if any(code in codes for codes in _MAY_HAVE_GONE):
            raise PlatformError(cause)
        raise TryLater(cause) if code in _TOO_FAST else Refused(cause)


def _chat_of(frame: Frame) -> str:
    platform, is_private = frame["self"]["platform"], frame["detail_type"].startswith("private")
    if frame.get("channel_id"):
        return f"{platform}/channel:{frame['guild_id']}/{frame['channel_id']}"
    return f"{platform}/{chat_id(is_private=is_private, own_id=frame['user_id' if is_private else 'group_id'])}"


def _place_of(chat: str) -> tuple[str, Frame]:
    platform, _, rest = chat.partition("/")
    kind, _, own_id = rest.partition(":")
    keys = {"private": ["user_id"], "group": ["group_id"], "channel": ["guild_id", "channel_id"]}[kind]
    return platform, {"detail_type": kind, **dict(zip(keys, own_id.split("/", len(keys) - 1), strict=True))}
