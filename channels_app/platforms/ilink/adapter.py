import asyncio
import base64
import hashlib
import secrets
from collections.abc import Iterator
from contextlib import suppress
from functools import partial
from urllib.parse import urlencode

from athena.core.phrases import phrase
from channels_app.platforms import http
from channels_app.platforms.ilink import cipher, escaped
from channels_app.platforms.ilink.api import ILinkApi, Json
from channels_app.platforms.ilink.login import sign_in
from channels_app.platforms.interface import (
    Adapter,
    Event,
    File,
    Media,
    Outgoing,
    Said,
    SignInRefused,
    TryLater,
    before_sending,
)

TEXT, IMAGE, VOICE, FILE, VIDEO = 1, 2, 3, 4, 5
FROM_A_PERSON, FROM_A_BOT, FINISHED = 1, 2, 2
POLL_SECONDS = 50
_CDN = "https://novac2c.cdn.weixin.qq.com/c2c"


class ILink(Adapter):
    api: ILinkApi

    async def run(self) -> None:
        settings = self.link.settings
        if not settings.get("session"):
            await sign_in(self.link)
            await self.link.advance({})
        self.api = ILinkApi(self.link.session, settings["address"], settings["session"])
        await self.link.online(settings["bot"])
        try:
            while True:
                with suppress(TimeoutError):
                    await self._poll()
        except SignInRefused:
            await self.link.keep_secrets(session="")
            raise TryLater(phrase("WeChat has signed her out.")) from None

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
        yield Said(
            chat=message["from_user_id"],
            is_private=True,
            id=str(message["message_id"]),
            sender_id=message["from_user_id"],
            text="".join(item["text_item"]["text"] for item in items if item["type"] == TEXT),
            time=message.get("create_time_ms", 0) / 1000,
            quotes=str(quoted.get("svr_id") or inner.get("msg_id") or "") or None,
            quoted_text=(inner.get("text_item") or {}).get("text") or quoted.get("title") or "",
            media=[self._media(item) for item in items if item["type"] in (IMAGE, VOICE, FILE, VIDEO)],
            context={"context_token": message["context_token"]},
        )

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
        message |= {"message_type": FROM_A_BOT, "message_state": FINISHED, **outgoing.context}
        return str((await self.api.post("sendmessage", {"msg": message})).get("message_id") or "")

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
