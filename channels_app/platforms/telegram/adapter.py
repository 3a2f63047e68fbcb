import asyncio
import json
import re
import time
from collections.abc import Iterator, Mapping
from contextlib import suppress
from dataclasses import replace
from functools import partial
from itertools import groupby
from typing import Any

import aiohttp

from athena.core import pictures
from athena.core.phrases import phrase
from channels_app.platforms.description import utf16_length
from channels_app.platforms.interface import (
    Adapter,
    Edited,
    Event,
    File,
    Joined,
    Left,
    Link,
    Moved,
    Outgoing,
    PlatformError,
    Refused,
    SignInRefused,
)
from channels_app.platforms.telegram.api import POLL_SECONDS, BotApi, Json
from channels_app.platforms.telegram.members import Members, is_in
from channels_app.platforms.telegram.messages import Messages, heading
from channels_app.platforms.telegram.reactions import reaction_for

# After an idle week update ids start again anywhere, and an old offset would confirm them unseen.
_OFFSET_LASTS = 5 * 24 * 3600
_UPDATES = ["message", "edited_message", "message_reaction", "chat_member", "my_chat_member"]
_COMMAND = re.compile(r"(?:^|\s)[/／]\w")


class Telegram(Adapter):
    def __init__(self, link: Link) -> None:
        super().__init__(link)
        self.api = BotApi(link)

    def be(self, me: Json) -> None:
        self.me = me
        self.messages, self.members = Messages(self.link, self.api, me), Members(self.link, self.api, me["id"])

    async def run(self) -> None:
        try:
            self.be(await self.api.call("getMe", {}))
        except Refused as error:
            raise SignInRefused(phrase("Telegram refused the token. {}", error)) from None
        if self.link.cursor.get("bot", self.me["id"]) != self.me["id"]:  # each bot has its own numbers
            for chat in await self.link.chats():
                await self.link.hear(Moved(chat, chat))
            await self.link.advance({})
        is_deaf = self.me.get("can_read_all_group_messages") is False
        note = phrase("Privacy mode is on, so in groups she hears only what is addressed to her.") if is_deaf else ""
        await self.link.online(f"@{self.me['username']}", note)
        watching = asyncio.create_task(self.members.watch())
        try:
            while True:
                await self._poll()
        finally:
            watching.cancel()

    async def _poll(self) -> None:
        """Asking from an offset confirms all before it, so the offset moves only once those are stored."""
        cursor, asked_at = self.link.cursor, time.monotonic()
        is_current = cursor.get("bot") == self.me["id"] and time.time() - cursor["at"] < _OFFSET_LASTS
        wish = {"timeout": POLL_SECONDS, "allowed_updates": _UPDATES}
        updates = await self.api.call("getUpdates", wish | ({"offset": cursor["offset"]} if is_current else {}))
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
                if not is_in(await self.api.call("getChatMember", {"chat_id": chat, "user_id": int(person)})):
                    await self.link.hear(Left(chat, person))

    def events_in(self, update: Json) -> Iterator[Event]:
        match update:
            case {"chat_member": change} | {"my_chat_member": change}:
                yield from self.members.changes_in(change)
            case {"message_reaction": change}:
                yield from self._reactions_in(change)
            case {"edited_message": message} if "text" in message or "caption" in message:
                if (said := self.messages.said(message)).text:
                    yield Edited(said.chat, said.id, said.text)
            case {"message": {"migrate_to_chat_id": new_id, "chat": chat}}:
                yield Moved(str(chat["id"]), str(new_id))
            case {"message": {"new_chat_members": people} as message}:
                yield from self._came_or_went("join", message, people)
            case {"message": {"left_chat_member": person} as message}:
                yield from self._came_or_went("leave", message, [person])
            case {"message": message} if "migrate_from_chat_id" not in message:
                said = self.messages.said(message)
                # A message does not give its sender's rank, and a command may depend on it.
                needs_rank = not (said.is_private or "sender_chat" in message) and _COMMAND.search(said.text)
                yield replace(said, complete=partial(self.members.with_rank, said)) if needs_rank else said

    def _came_or_went(self, act: str, message: Json, people: list[Json]) -> Iterator[Event]:
        for person in (each for each in people if each["id"] != self.me["id"]):
            said = heading(message["chat"], person, f"{act}:{message['message_id']}:{person['id']}", message["date"])
            yield replace(said, act=act)
            yield (Joined if act == "join" else Left)(said.chat, said.sender_id)

    def _reactions_in(self, change: Json) -> Iterator[Event]:
        sender, message = change.get("user") or change["actor_chat"], str(change["message_id"])
        for reaction in change["new_reaction"]:
            if reaction not in change["old_reaction"] and sender["id"] != self.me["id"]:
                emoji = reaction.get("emoji") or f"[{reaction['type'].replace('_', ' ')}]"
                said = heading(change["chat"], sender, f"react:{message}:{sender['id']}:{emoji}", change["date"])
                yield replace(said, act="react", text=emoji, quotes=message)

    async def send(self, outgoing: Outgoing) -> str:
        fields = _place_of(outgoing.chat, outgoing.context)
        if outgoing.quotes and outgoing.quotes.isdecimal():
            fields["reply_parameters"] = {"message_id": int(outgoing.quotes), "allow_sending_without_reply": True}
        try:
            if outgoing.file:
                return str((await self._upload(fields, outgoing.file))["message_id"])
            # No parse_mode, so no markup. A preview would fetch an address that the model wrote.
            fields |= {"text": outgoing.text, "link_preview_options": {"is_disabled": True}}
            fields |= {"entities": entities} if (entities := _mentions_in(outgoing)) else {}
            return str((await self.api.call("sendMessage", fields))["message_id"])
        except Refused:
            if not outgoing.is_private:
                await self.members.check_her_rights(outgoing.chat)
            raise

    async def act(self, outgoing: Outgoing) -> None:
        if not (outgoing.quotes or "").isdecimal():
            raise Refused(phrase("The platform does not know that message."))
        message = {"chat_id": outgoing.chat, "message_id": int(outgoing.quotes or 0)}
        if outgoing.act == "react":
            reaction = {"type": "emoji", "emoji": reaction_for(outgoing.text)}
            await self.api.call("setMessageReaction", message | {"reaction": [reaction]})
        else:
            await self.api.call("deleteMessage", message)

    async def show_typing(self, chat: str, *, is_private: bool, context: Mapping[str, Any]) -> None:
        await self.api.call("sendChatAction", _place_of(chat, context) | {"action": "typing"})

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
        return await self.api.call(f"send{field.title()}", fields, form)


def _place_of(chat: str, context: Mapping[str, Any]) -> Json:
    return {"chat_id": chat, **{key: value for key, value in context.items() if value}}


def _mentions_in(outgoing: Outgoing) -> list[Json]:
    entities, offset = [], 0
    for piece in outgoing.pieces():
        length = utf16_length(piece if isinstance(piece, str) else f"@{piece.name}")
        if not isinstance(piece, str) and piece.id.isdecimal():  # a channel, whose id is negative, cannot be
            user = {"id": int(piece.id), "is_bot": False, "first_name": piece.name}
            entities.append({"type": "text_mention", "offset": offset, "length": length, "user": user})
        offset += length
    return entities


def _private_sender(update: Json) -> str | None:
    chat = (update.get("message") or {}).get("chat") or {}
    return str(chat["id"]) if chat.get("type") == "private" and isinstance(chat.get("id"), int) else None
