import asyncio
import json
import time
from collections.abc import Iterator
from contextlib import suppress
from functools import partial
from itertools import groupby
from typing import Any

import aiohttp

from athena.core import pictures
from athena.core.phrases import phrase
from channels_app.platforms import http
from channels_app.platforms.interface import (
    Adapter,
    Event,
    File,
    Joined,
    Left,
    Media,
    Moved,
    Outgoing,
    PlatformError,
    Refused,
    Said,
    SignInRefused,
    TryLater,
)

POLL_SECONDS = 25
# After an idle week update ids start again anywhere, and an old offset would confirm them unseen.
_OFFSET_LASTS = 5 * 24 * 3600
_OTHER_MEDIA = {
    "video": "video",
    "video_note": "video",
    "animation": "video",
    "document": "file",
}
Json = dict[str, Any]


class Telegram(Adapter):
    me: Json

    async def run(self) -> None:
        try:
            self.me = await self._call("getMe", {})
        except Refused as error:
            raise SignInRefused(phrase("Telegram refused the token. {}", error)) from None
        if self.link.cursor.get("bot", self.me["id"]) != self.me["id"]:  # each bot has its own numbers
            for chat in await self.link.chats():
                await self.link.hear(Moved(chat, chat))
            await self.link.advance({})
        is_deaf = self.me.get("can_read_all_group_messages") is False
        note = phrase("Privacy mode is on, so in groups she hears only what is addressed to her.") if is_deaf else ""
        await self.link.online(f"@{self.me['username']}", note)
        while True:
            await self._poll()

    async def _poll(self) -> None:
        """Asking from an offset confirms all before it, so the offset moves only once those are stored."""
        cursor, asked_at = self.link.cursor, time.monotonic()
        is_current = cursor.get("bot") == self.me["id"] and time.time() - cursor["at"] < _OFFSET_LASTS
        wish = {"timeout": POLL_SECONDS, "allowed_updates": ["message", "chat_member"]}
        updates = await self._call("getUpdates", wish | ({"offset": cursor["offset"]} if is_current else {}))
        for person, run in groupby(updates, _private_sender):
            if person:
                await self._ask_after(person)
            await self.link.take_each(self.events_in, run)
        if updates:
            await self.link.advance({"bot": self.me["id"], "offset": updates[-1]["update_id"] + 1, "at": time.time()})
        else:
            await asyncio.sleep(max(0.5 - (time.monotonic() - asked_at), 0))  # a server that does not wait

    async def _ask_after(self, person: str) -> None:
        """Only an administrator is told of every leaving, so she asks before she answers someone in private."""
        for chat in await self.link.members(person=person):
            with suppress(PlatformError, TimeoutError, aiohttp.ClientError):  # it need not tell her this either
                if not _is_in(await self._call("getChatMember", {"chat_id": chat, "user_id": int(person)})):
                    await self.link.hear(Left(chat, person))

    def events_in(self, update: Json) -> Iterator[Event]:
        if change := update.get("chat_member"):
            member = change["new_chat_member"]
            yield (Joined if _is_in(member) else Left)(str(change["chat"]["id"]), str(member["user"]["id"]))
        elif message := update.get("message"):
            chat = str(message["chat"]["id"])
            yield from (
                Joined(chat, str(each["id"]))
                for each in message.get("new_chat_members", [])
                if each["id"] != self.me["id"]
            )
            if left := message.get("left_chat_member"):
                yield Left(chat, str(left["id"]))
            elif "migrate_to_chat_id" in message:
                yield Moved(chat, str(message["migrate_to_chat_id"]))
            elif (said := self._said(message)).text or said.media:
                yield said

    def _said(self, message: Json) -> Said:
        text = message.get("text") or message.get("caption") or ""
        entities = message.get("entities") or message.get("caption_entities") or []
        # An anonymous administrator or a channel writes as a chat, under one placeholder user.
        sender = message.get("sender_chat") or message["from"]
        quoted = message.get("reply_to_message") or {}
        quoted = {} if "forum_topic_created" in quoted else quoted  # every message in a topic "answers" its opening
        return Said(
            chat=str(message["chat"]["id"]),
            is_private=message["chat"]["type"] == "private",
            id=str(message["message_id"]),
            sender_id=str(sender["id"]),
            sender_name=sender.get("title") or " ".join(filter(None, map(sender.get, ("first_name", "last_name")))),
            sender_is_bot=bool(sender.get("is_bot")),
            chat_name=message["chat"].get("title"),
            text=text,
            time=message.get("date"),
            mentions_her=any(self._names_her(text, entity) for entity in entities),
            quotes=str(quoted["message_id"]) if quoted else None,
            media=self._media(message),
            context={
                "message_thread_id": message.get("message_thread_id") if message.get("is_topic_message") else None
            },
        )

    def _names_her(self, text: str, entity: Json) -> bool:
        units = text.encode("utf-16-le", "surrogatepass")[
            2 * entity["offset"] : 2 * (entity["offset"] + entity["length"])
        ]
        is_her_name = units.decode("utf-16-le", "replace").lower().endswith(f"@{self.me['username']}".lower())
        return bool(
            entity.get("user", {}).get("id") == self.me["id"]
            or (entity["type"] in ("mention", "bot_command") and is_her_name)
        )

    def _media(self, message: Json) -> list[Media]:
        if sizes := message.get("photo"):
            return [Media("image", fetch=partial(self._fetch, sizes[-1]["file_id"]))]
        if sticker := message.get("sticker"):
            still = sticker.get("thumbnail") if sticker.get("is_animated") or sticker.get("is_video") else sticker
            return [
                Media("sticker", sticker.get("emoji", ""), partial(self._fetch, still["file_id"]) if still else None)
            ]
        if sound := message.get("voice") or message.get("audio"):
            return [Media("voice", sound.get("file_name", ""), partial(self._fetch, sound["file_id"]))]
        if message.get("document", {}).get("mime_type", "").startswith("image/"):
            return [Media("image", fetch=partial(self._fetch, message["document"]["file_id"]))]
        return [Media(kind, message[key].get("file_name", "")) for key, kind in _OTHER_MEDIA.items() if key in message][
            :1
        ]

    async def _fetch(self, file_id: str) -> bytes:
        path, settings = (await self._call("getFile", {"file_id": file_id}))["file_path"], self.link.settings
        return await self.link.download(f"{settings['api_url']}/file/bot{settings['token']}/{path}")

    async def send(self, outgoing: Outgoing) -> str:
        fields: Json = {"chat_id": outgoing.chat, **{key: value for key, value in outgoing.context.items() if value}}
        if outgoing.quotes:
            fields["reply_parameters"] = {"message_id": int(outgoing.quotes), "allow_sending_without_reply": True}
        if outgoing.file:
            sent = await self._upload(fields, outgoing.file)
        else:
            # No parse_mode, so no markup. A preview would fetch an address that the model wrote.
            fields |= {"text": outgoing.text, "link_preview_options": {"is_disabled": True}}
            sent = await self._call("sendMessage", fields)
        return str(sent["message_id"])

    async def _upload(self, fields: Json, file: File) -> Any:
        field, name, content = "photo" if file.kind == "image" else file.kind, file.name, file.content
        if file.kind == "sticker":
            name, content = (
                "sticker.webp",
                await asyncio.to_thread(pictures.redrawn, content, side=512, as_format="WEBP"),
            )
        form = aiohttp.FormData(
            {key: value if isinstance(value, str) else json.dumps(value) for key, value in fields.items()}
        )
        form.add_field(field, content, filename=name)
        return await self._call(f"send{field.title()}", fields, form)

    async def _call(self, method: str, fields: Json, form: aiohttp.FormData | None = None) -> Any:
        url = f"{self.link.settings['api_url']}/bot{self.link.settings['token']}/{method}"
        body: Json = {"data": form} if form else {"json": fields}
        answer = await http.request(self.link.session, "POST", url, seconds=POLL_SECONDS + 15, **body)
        more = answer.json.get("parameters") or {}
        if "migrate_to_chat_id" in more:
            await self.link.hear(Moved(fields["chat_id"], str(more["migrate_to_chat_id"])))
            raise TryLater("The group has a new id.", 0)
        if answer.status == 409:
            raise TryLater(phrase("Another program takes this bot's updates, by polling or by a webhook."), 30)
        answer.checked(answer.json.get("description", ""), seconds=more.get("retry_after"))
        if not answer.json.get("ok"):
            raise PlatformError(f"Its answer is not the Bot API's: {answer.text[:200]}")
        return answer.json["result"]


def _is_in(member: Json) -> bool:
    return member.get("status") not in ("left", "kicked") and bool(member.get("is_member", True))


def _private_sender(update: Json) -> str | None:
    chat = (update.get("message") or {}).get("chat") or {}
    return str(chat["id"]) if chat.get("type") == "private" and isinstance(chat.get("id"), int) else None
