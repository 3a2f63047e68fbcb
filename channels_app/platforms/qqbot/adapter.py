import asyncio
import base64
from collections.abc import Iterator
from dataclasses import replace
from typing import Any
from urllib.parse import quote

import aiohttp

from athena.core.phrases import phrase
from channels_app.platforms import http
from channels_app.platforms.bridge import chat_id
from channels_app.platforms.interface import (
    Adapter,
    Event,
    File,
    Joined,
    Left,
    Outgoing,
    Refused,
    Said,
    SignInRefused,
    before_sending,
)
from channels_app.platforms.qqbot import escaped, without_links
from channels_app.platforms.qqbot.api import AlreadySent, LinkRefused, QQBotApi
from channels_app.platforms.qqbot.reading import said_in, time_of

DISPATCH, HEARTBEAT, IDENTIFY, RESUME, RECONNECT, INVALID_SESSION, HELLO = 0, 1, 2, 6, 7, 9, 10
GROUPS_AND_PRIVATE, MEMBERS = 1 << 25, 1 << 24
_WITHOUT_MEMBERS = phrase("QQ does not tell this bot who joins and leaves its groups.")
_TEXT, _MEDIA, _IMAGE, _VIDEO, _VOICE = 0, 7, 1, 2, 3
_SOUNDS = ("audio/wav", "audio/mpeg", "audio/flac")
_SECOND_FORM = 100  # added to the number of a reply that is sent again without its links
_SESSION_IS_GONE = {4006, 4007, *range(4900, 4914)}
_NOT_ALLOWED = {4013, 4014, 4914, 4915}
_MESSAGES = ("C2C_MESSAGE_CREATE", "GROUP_AT_MESSAGE_CREATE", "GROUP_MESSAGE_CREATE")
Json = dict[str, Any]


class QQBot(Adapter):
    api: QQBotApi

    async def run(self) -> None:
        self.api = QQBotApi(self.link)
        async with self.link.session.ws_connect((await self.api.call("/gateway"))["url"]) as socket:
            seconds = (await socket.receive_json(timeout=30))["d"]["heartbeat_interval"] / 1000
            await socket.send_json(await self._greeting())
            beating = asyncio.create_task(self._beat(socket, seconds))
            try:
                async for frame in http.frames_of(socket, silence=2 * seconds + 10):
                    if frame["op"] == DISPATCH:
                        await self._on(frame)
                    elif frame["op"] == INVALID_SESSION:
                        return await self.link.advance({})
                    elif frame["op"] == RECONNECT:
                        return None
            finally:
                beating.cancel()
            if socket.close_code in _NOT_ALLOWED and not self.link.learned.get("lacks_members"):
                self.link.learned["lacks_members"] = True
                return await self.link.advance({})
            if socket.close_code in _NOT_ALLOWED:
                raise SignInRefused(
                    phrase("QQ does not let this bot hear groups and private chats ({}).", socket.close_code)
                )
            return await self.link.advance({}) if socket.close_code in _SESSION_IS_GONE else None

    async def _greeting(self) -> Json:
        token, cursor = await self.api.authorisation(), self.link.cursor
        if cursor:
            return {"op": RESUME, "d": {"token": token, "session_id": cursor["session"], "seq": cursor["seq"]}}
        intents = GROUPS_AND_PRIVATE | (0 if self.link.learned.get("lacks_members") else MEMBERS)
        return {"op": IDENTIFY, "d": {"token": token, "intents": intents, "shard": [0, 1], "properties": {}}}

    async def _beat(self, socket: aiohttp.ClientWebSocketResponse[Any], seconds: float) -> None:
        await asyncio.sleep(seconds)
        while not socket.closed:
            await socket.send_json({"op": HEARTBEAT, "d": self.link.cursor.get("seq")})
            await asyncio.sleep(seconds)

    async def _on(self, frame: Json) -> None:
        cursor = dict(self.link.cursor)
        if frame["t"] == "READY":
            cursor = {"session": frame["d"]["session_id"], "name": frame["d"]["user"].get("username", "")}
        await self.link.take(self.events_in, frame)
        await self.link.advance(cursor | {"seq": frame["s"]})
        if frame["t"] in ("READY", "RESUMED"):
            await self.link.online(cursor["name"], _WITHOUT_MEMBERS if self.link.learned.get("lacks_members") else "")

    def events_in(self, frame: Json) -> Iterator[Event]:
        kind, data = frame["t"], frame["d"]
        if kind in _MESSAGES:
            yield said_in(self.link, kind, data)
        elif kind in ("GROUP_MEMBER_ADD", "GROUP_MEMBER_REMOVE"):
            group = chat_id(is_private=False, own_id=data["group_openid"])
            act, person, at = "join" if kind.endswith("ADD") else "leave", data["member_openid"], time_of(data)
            yield Said(
                chat=group, is_private=False, id=f"{act}:{at}:{person}", sender_id=person, text="", time=at, act=act
            )
            yield (Joined if act == "join" else Left)(group, person)

    async def send(self, outgoing: Outgoing) -> str:
        if outgoing.file:
            upload = {
                "file_type": _type_of(outgoing.file),
                "file_data": base64.b64encode(outgoing.file.content).decode(),
                "srv_send_msg": False,
            }
            with before_sending():
                uploaded = (await self.api.call(f"{_place_of(outgoing)}/files", upload))["file_info"]
            return await self._post(outgoing, {"msg_type": _MEDIA, "media": {"file_info": uploaded}})
        try:
            return await self._post(outgoing, {"msg_type": _TEXT, "content": escaped(outgoing.text)})
        except LinkRefused:  # only the addresses that the bot has registered may be sent
            body = {"msg_type": _TEXT, "content": escaped(without_links(outgoing.text))}
            return await self._post(replace(outgoing, number=outgoing.number + _SECOND_FORM), body)

    async def _post(self, outgoing: Outgoing, body: Json) -> str:
        if answered := outgoing.context:
            body |= {"msg_id": answered["id"], "msg_seq": outgoing.number}
        if answered.get("index") and outgoing.quotes == answered["id"]:  # only the latest message's index is kept
            body["message_reference"] = {"message_id": answered["index"]}
        try:
            return str((await self.api.call(f"{_place_of(outgoing)}/messages", body)).get("id") or "")
        except AlreadySent:
            return ""

    async def act(self, outgoing: Outgoing) -> None:
        await self.api.call(f"{_place_of(outgoing)}/messages/{quote(outgoing.quotes or '', safe='')}", method="DELETE")


def _place_of(outgoing: Outgoing) -> str:
    return f"/v2/{'users' if outgoing.is_private else 'groups'}/{outgoing.chat.partition(':')[2]}"


def _type_of(file: File) -> int:
    if file.kind == "voice" and file.media_type not in _SOUNDS:
        raise Refused(phrase("The platform takes voice only as WAV, MP3 or FLAC."))
    return {"video": _VIDEO, "voice": _VOICE}.get(file.kind, _IMAGE)
