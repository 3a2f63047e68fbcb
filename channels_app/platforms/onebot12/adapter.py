import base64
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import replace
from functools import partial
from typing import Any

from athena.core.phrases import phrase
from channels_app.platforms import notes
from channels_app.platforms.bridge import BridgeAdapter, Frame, chat_id
from channels_app.platforms.description import Ability
from channels_app.platforms.interface import (
    Event,
    Joined,
    Left,
    Link,
    Media,
    Outgoing,
    PlatformError,
    Refused,
    Roster,
    Said,
    TryLater,
    before_sending,
)
from channels_app.platforms.lookups import Names

_MEDIA = {"image": "image", "voice": "voice", "audio": "voice", "video": "video", "file": "file"}
_NAMES = ("user_name", "nickname")
_COMINGS = {
    f"{place}_member_{change}": act
    for place in ("group", "channel")
    for change, act in (("increase", "join"), ("decrease", "leave"))
}
_TOO_FAST = range(36000, 37000)
_MAY_HAVE_GONE = (range(20000, 30000), range(33000, 34000))  # a fault in the bridge, or on its network


class OneBot12(BridgeAdapter):
    """Ids start with PLATFORM/, since one socket may speak for several."""

    def __init__(self, link: Link) -> None:
        super().__init__(link)
        self.names = Names()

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
            yield self._heard(frame)
        elif detail.endswith("_message_delete"):
            yield from self.recalled(_chat_of(frame), frame["message_id"])
        elif detail in _COMINGS:
            yield self._heard(frame)
            yield (Joined if _COMINGS[detail] == "join" else Left)(_chat_of(frame), person)
        elif detail == "guild_member_decrease":
            yield Left(f"{frame['self']['platform']}/channel:{frame['guild_id']}/", person, is_prefix=True)

    def _heard(self, frame: Frame) -> Said:
        """The standard gives neither people's names nor files', so they are asked for."""
        said = self._said(frame)
        people = self.names.lacking(said.chat, [said.sender_id] if said.act else said.mentions)
        files = [each["data"] for each in frame.get("message", []) if each["type"] == "file"]

        async def name_of(person: str) -> str:
            where = _place_of(said.chat)[1] | {"user_id": person.partition("/")[2]}
            kind = where.pop("detail_type")
            action = "get_user_info" if kind == "private" else f"get_{kind}_member_info"
            found = await self._ask(action, where, self=frame["self"])
            return str(found.get("user_displayname") or found["user_name"])

        async def completed() -> Said:
            await self.names.learn(said.chat, people, name_of)
            for file in files:
                ask = partial(self._ask, "get_file", {"file_id": file["file_id"], "type": "url"}, self=frame["self"])
                file["name"] = (await self.names.lookups.find("file", ask) or {}).get("name")
            return self._said(frame)

        return replace(said, complete=completed) if people or files else said

    def _said(self, frame: Frame) -> Said:
        chat, platform, act = _chat_of(frame), frame["self"]["platform"], _COMINGS.get(frame["detail_type"], "")
        person, her = f"{platform}/{frame['user_id']}", f"{platform}/{frame['self']['user_id']}"
        # The standard has no field for a name, so bridges add their own, such as qq.nickname.
        if name := next((value for key, value in frame.items() if key.endswith(_NAMES) and value), ""):
            self.names.known[chat, person] = str(name)
        text, media, quotes, mentions = "", [], None, {}
        for kind, data in ((each["type"], each.get("data") or {}) for each in frame.get("message", [])):
            if kind == "text":
                text += data["text"]
            elif kind == "mention":
                whom = f"{platform}/{data['user_id']}"
                mentions[whom] = notes.plain_name(self.names.known.get((chat, whom))) or data["user_id"]
                text += self.link.mention(whom == her, mentions[whom])
            elif kind == "reply":
                quotes = data["message_id"]
            elif kind == "location":
                point = f"({data['latitude']}, {data['longitude']})"
                media.append(notes.titled("location", data.get("title"), data.get("content"), address=point))
            elif kind in _MEDIA:
                fetch = partial(self._fetch, data["file_id"], frame["self"])
                media.append(Media(_MEDIA[kind], data.get("name") or "", fetch))
            else:
                text += "@all " if kind == "mention_all" else f"[{notes.one_line(kind, 40)}]"
        return Said(
            chat=chat,
            is_private=frame["detail_type"] == "private",
            id=f"{act}:{frame['id']}" if act else frame["message_id"],
            sender_id=person,
            sender_name=self.names.known.get((chat, person), ""),
            text=text if text.strip() or media or act else notes.UNREADABLE,
            time=frame.get("time"),
            mentions_her=mentions.pop(her, None) is not None,
            mentions=mentions,
            quotes=quotes,
            media=media,
            context={"self": frame["self"]},  # one socket may carry several accounts
            act=act,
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
            message += [
                {"type": "text", "data": {"text": each}}
                if isinstance(each, str)
                else {"type": "mention", "data": {"user_id": each.id.partition("/")[2]}}
                for each in outgoing.pieces()
            ]
        sent = await self._ask("send_message", _place_of(outgoing.chat)[1] | {"message": message}, **outgoing.context)
        return str(sent["message_id"])

    async def act(self, outgoing: Outgoing) -> None:
        with self.withdrawing(outgoing):
            await self._ask("delete_message", {"message_id": outgoing.quotes}, **outgoing.context)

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
