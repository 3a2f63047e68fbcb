import asyncio
import base64
import hashlib
import secrets
from collections.abc import Iterator, Mapping
from contextlib import suppress
from functools import partial
from typing import Any
from urllib.parse import urlencode

from athena.core.phrases import phrase
from channels_app.platforms import http, notes
from channels_app.platforms.ilink import cipher, escaped
from channels_app.platforms.ilink.api import ILinkApi, Json, NotNow
from channels_app.platforms.ilink.login import sign_in
from channels_app.platforms.interface import (
    Adapter,
    Event,
    File,
    Media,
    Outgoing,
    Refused,
    Said,
    SignInRefused,
    before_sending,
)

TEXT, IMAGE, VOICE, FILE, VIDEO = 1, 2, 3, 4, 5
FROM_A_PERSON, FROM_A_BOT, FINISHED = 1, 2, 2
POLL_SECONDS = 50
PAUSE_SECONDS = 3600  # as Tencent's own client waits before it tries a stale session again
_TYPING = 1
_CDN = "https://novac2c.cdn.weixin.qq.com/c2c"


class ILink(Adapter):
    api: ILinkApi

    async def run(self) -> None:
        """A session that WeChat calls stale may come back, so it is kept until a new code is scanned."""
        if not self.link.settings.get("session"):
            await self._sign_in()
        await self._go_online()
        while True:
            try:
                await self._poll()
            except TimeoutError:
                pass
            except SignInRefused:
                if self.link.is_online.is_set():
                    await self.link.signed_out(phrase("WeChat has signed her out."))
                with suppress(TimeoutError):
                    await asyncio.wait_for(self._sign_in(), PAUSE_SECONDS)
                    await self._go_online()
            else:
                if not self.link.is_online.is_set():
                    await self._go_online()

    async def _sign_in(self) -> None:
        await sign_in(self.link)
        await self.link.advance({})

    async def _go_online(self) -> None:
        self.api = ILinkApi(self.link.session, self.link.settings["address"], self.link.settings["session"])
        await self.link.online(self.link.settings["bot"])

    async def _poll(self) -> None:
        cursor = self.link.cursor.get("updates", "")
        answer = await self.api.post("getupdates", {"get_updates_buf": cursor}, seconds=POLL_SECONDS)
        for message in answer.get("msgs") or []:
            await self.link.take(self.events_in, message)
        await self.link.advance({"updates": answer.get("get_updates_buf") or cursor})
        await asyncio.sleep(0 if answer.get("msgs") else 0.5)  # for a server that does not wait

    def events_in(self, message: Json) -> Iterator[Event]:
        if message.get("message_type") != FROM_A_PERSON:
            return
        items = message.get("item_list") or []
        quoted: Json = next((item["ref_msg"] for item in items if item.get("ref_msg")), {})
        inner = quoted.get("message_item") or {}
        text, media = self._content(items)
        yield Said(
            chat=message["from_user_id"],
            is_private=True,
            id=str(message["message_id"]),
            sender_id=message["from_user_id"],
            text=text if text.strip() or media else notes.UNREADABLE,
            time=message.get("create_time_ms", 0) / 1000,
            quotes=str(quoted.get("svr_id") or inner.get("msg_id") or "") or None,
            quoted_text=self._quoted_words(inner) or quoted.get("title") or "",
            media=media,
            context={"context_token": message["context_token"]},
        )

    def _content(self, items: list[Json]) -> tuple[str, list[Media]]:
        text = "".join(item["text_item"]["text"] for item in items if item["type"] == TEXT)
        return text, [self._media(item) for item in items if item["type"] in (IMAGE, VOICE, FILE, VIDEO)]

    def _quoted_words(self, item: Json) -> str:
        """Newer quotes carry only an id."""
        with suppress(LookupError):
            text, media = self._content([{"type": TEXT} | item])
            return notes.in_words(text, media) if text or media else ""
        return ""

    def _media(self, item: Json) -> Media:
        if item["type"] == IMAGE:
            return Media("image", fetch=partial(self._fetch, item["image_item"]))
        if item["type"] == VOICE:
            return Media("voice", transcript=item["voice_item"].get("text", ""))
        return Media("file", item["file_item"].get("file_name", "")) if item["type"] == FILE else Media("video")

    async def _fetch(self, image: Json) -> bytes:
        media = image["media"]
        url = (
            media.get("full_url")
            or f"{_CDN}/download?{urlencode({'encrypted_query_param': media['encrypt_query_param']})}"
        )
        key = bytes.fromhex(image["aeskey"]) if image.get("aeskey") else cipher.key_in(media["aes_key"])
        return cipher.decrypt(await self.link.download(url), key)

    async def send(self, outgoing: Outgoing) -> str:
        text = {"type": TEXT, "text_item": {"text": escaped(outgoing.text)}}
        with before_sending():
            item = await self._upload(outgoing.chat, outgoing.file) if outgoing.file else text
        message: Json = {"from_user_id": "", "to_user_id": outgoing.chat, "client_id": outgoing.id, "item_list": [item]}
        message |= {"message_type": FROM_A_BOT, "message_state": FINISHED}
        try:
            sent = await self.api.post("sendmessage", {"msg": {**message, **outgoing.context}})
        except NotNow as first:
            try:  # without the token, in case that was stale
                sent = await self.api.post("sendmessage", {"msg": message})
            except Refused:
                raise first from None
        return str(sent.get("message_id") or "")

    async def show_typing(self, chat: str, *, is_private: bool, context: Mapping[str, Any]) -> None:
        ticket = (await self.api.post("getconfig", {"ilink_user_id": chat, **context}))["typing_ticket"]
        await self.api.post("sendtyping", {"ilink_user_id": chat, "typing_ticket": ticket, "status": _TYPING})

    async def _upload(self, to: str, file: File) -> Json:
        key, name = secrets.token_bytes(16), secrets.token_hex(16)
        sealed = cipher.encrypt(file.content, key)
        wish = {"filekey": name, "media_type": 1, "to_user_id": to, "aeskey": key.hex(), "no_need_thumb": True}
        sizes = {
            "rawsize": len(file.content),
            "filesize": len(sealed),
            "rawfilemd5": hashlib.md5(file.content).hexdigest(),
        }
        place = await self.api.post("getuploadurl", wish | sizes)
        url = place.get("upload_full_url") or (
            f"{_CDN}/upload?{urlencode({'encrypted_query_param': place['upload_param'], 'filekey': name})}"
        )
        stored = (await http.request(self.link.session, "POST", url, data=sealed)).checked()
        media = {
            "encrypt_query_param": stored.headers["x-encrypted-param"],
            "aes_key": base64.b64encode(key.hex().encode()).decode(),
            "encrypt_type": 1,
        }
        return {"type": IMAGE, "image_item": {"media": media, "mid_size": len(sealed)}}
