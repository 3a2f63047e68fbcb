import asyncio
import base64
import re
from collections.abc import Iterator
from datetime import datetime
from html import unescape
from typing import Any

import aiohttp

from athena.core.phrases import phrase
from channels_app.platforms import http
from channels_app.platforms.bridge import chat_id
from channels_app.platforms.interface import (
    Adapter,
    Event,
    Joined,
    Left,
    Media,
    Outgoing,
    Said,
    SignInRefused,
    before_sending,
)
from channels_app.platforms.qqbot import escaped
from channels_app.platforms.qqbot.api import AlreadySent, QQBotApi

DISPATCH, HEARTBEAT, IDENTIFY, RESUME, RECONNECT, INVALID_SESSION, HELLO = 0, 1, 2, 6, 7, 9, 10
GROUPS_AND_PRIVATE, MEMBERS = 1 << 25, 1 << 24
_WITHOUT_MEMBERS = phrase("QQ does not tell this bot who joins and leaves its groups.")
_TEXT, _MEDIA, _IMAGE, _VIDEO = 0, 7, 1, 2
_SESSION_IS_GONE = {4006, 4007, *range(4900, 4914)}
_NOT_ALLOWED = {4013, 4014, 4914, 4915}
_MESSAGES = ("C2C_MESSAGE_CREATE", "GROUP_AT_MESSAGE_CREATE", "GROUP_MESSAGE_CREATE")
_FACE = re.compile(r"<faceType=[^>]*>")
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
            yield self._said(kind, data)
        elif kind in ("GROUP_MEMBER_ADD", "GROUP_MEMBER_REMOVE"):
            group = chat_id(is_private=False, own_id=data["group_openid"])
            yield (Joined if kind.endswith("ADD") else Left)(group, data["member_openid"])

    def _said(self, kind: str, data: Json) -> Said:
        author, is_private = data["author"], kind.startswith("C2C")
        sender = author["user_openid" if is_private else "member_openid"]
        text, faces = _FACE.subn("", data.get("content") or "")
        mentions = [each for each in data.get("mentions") or [] if each.get("scope") == "single"]
        for each in mentions:
            text = text.replace(f"<@{each['id']}>", self.link.mention(each["is_you"], each["username"]))
        scene = dict(each.partition("=")[::2] for each in (data.get("message_scene") or {}).get("ext", []))
        quoted: Json = next(iter(data.get("msg_elements") or []), {}) if "ref_msg_idx" in scene else {}
        return Said(
            chat=chat_id(is_private=is_private, own_id=sender if is_private else data["group_openid"]),
            is_private=is_private,
            id=data["id"],
            sender_id=sender,
            sender_name=author.get("username") or "",
            sender_is_bot=bool(author.get("bot")),
            text=unescape(text),
            time=datetime.fromisoformat(data["timestamp"]).timestamp(),
            mentions_her=kind == "GROUP_AT_MESSAGE_CREATE" or any(each["is_you"] for each in mentions),
            quoted_text=unescape(quoted.get("content", "")),
            media=[*map(self._media, data.get("attachments") or []), *[Media("sticker")] * faces],
            context={"id": data["id"], "index": scene.get("msg_idx")},
        )

    def _media(self, attachment: Json) -> Media:
        kinds = {"image": "image", "voice": "voice", "audio": "voice", "video": "video"}
        url = attachment.get("voice_wav_url") or attachment.get("url") or ""
        return Media(
            kinds.get(attachment.get("content_type", "").partition("/")[0], "file"),
            fetch=self.link.fetcher(url if "://" in url else f"https://{url.lstrip('/')}"),
            transcript=attachment.get("asr_refer_text") or "",
        )

    async def send(self, outgoing: Outgoing) -> str:
        place, answered = (
            f"/v2/{'users' if outgoing.is_private else 'groups'}/{outgoing.chat.partition(':')[2]}",
            outgoing.context,
        )
        body: Json = {"msg_type": _TEXT, "content": escaped(outgoing.text)}
        if outgoing.file:
            upload = {
                "file_type": _VIDEO if outgoing.file.kind == "video" else _IMAGE,
                "file_data": base64.b64encode(outgoing.file.content).decode(),
                "srv_send_msg": False,
            }
            with before_sending():
                uploaded = (await self.api.call(f"{place}/files", upload))["file_info"]
            body = {"msg_type": _MEDIA, "media": {"file_info": uploaded}}
        if answered:
            body |= {"msg_id": answered["id"], "msg_seq": outgoing.number}
        if answered.get("index") and outgoing.quotes == answered["id"]:  # only the latest message's index is kept
            body["message_reference"] = {"message_id": answered["index"]}
        try:
            return str((await self.api.call(f"{place}/messages", body)).get("id") or "")
        except AlreadySent:
            return ""
