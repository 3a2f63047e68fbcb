import asyncio
import json
from datetime import datetime
from typing import Any

from channels.generic.websocket import AsyncWebsocketConsumer
from django.utils import timezone

from athena.api import rates
from athena.api.limits import MAX_FRAME_BYTES
from athena.api.serializers import MAX_CHAT_VALUES
from athena.api.sockets import chat_session
from athena.core.database import in_database
from athena.core.text import parse_json
from channels_app import live, outbox
from personas.errors import AthenaError, Denied, NotFound

EXPIRED, TOO_BIG = 4001, 4009


class ChatConsumer(AsyncWebsocketConsumer):
    chat: chat_session.Chat
    position: int
    group = ""
    is_shut_out = False
    expiry: "asyncio.Task[None] | None" = None

    async def connect(self) -> None:
        try:
            self.chat = await in_database(chat_session.open_chat)(self.scope)
        except (AthenaError, ValueError):
            await self.close()
            return
        self.position = self.chat.after
        # Join first: a message stored during the replay is then announced again instead of being missed.
        self.group = live.group_name(self.chat.persona.pk, self.chat.key)
        await self.channel_layer.group_add(self.group, self.channel_name)
        await self.accept()
        if self.chat.access.expires_at:
            self.expiry = asyncio.create_task(self._close_at(self.chat.access.expires_at))
        await self._catch_up()
        await self._send({"type": "ready", "channel": str(self.chat.key), "after": self.position})

    async def disconnect(self, code: int) -> None:
        if self.expiry:
            self.expiry.cancel()
        if self.group:
            await self.channel_layer.group_discard(self.group, self.channel_name)

    async def receive(self, text_data: str | None = None, bytes_data: bytes | None = None) -> None:
        raw = text_data.encode(errors="replace") if text_data else bytes_data or b""
        if len(raw) > MAX_FRAME_BYTES:
            await self.close(TOO_BIG)
            return
        try:
            rates.spend(self.chat.access)
            if await self._is_still_welcome():
                frame = parse_json(raw, most_values=MAX_CHAT_VALUES)
                await self._send(await in_database(chat_session.post)(self.chat, frame))
        except AthenaError as error:
            refusal = {"code": error.code, "message": str(error)}
            await self._send({"type": "error", "id": chat_session.id_in(raw), "error": refusal})

    async def chat_stored(self, event: dict[str, Any]) -> None:
        if await self._is_still_welcome():
            await self._catch_up()

    async def chat_frame(self, event: dict[str, Any]) -> None:
        # Drafts follow `typing`, so asking then keeps them from a revoked token, for one query a turn.
        if not event["frame"].get("on") or await self._is_still_welcome():
            await self._send(event["frame"])

    async def chat_forgotten(self, event: dict[str, Any]) -> None:
        # If the whole channel went, its positions start again.
        self.position = min(self.position, await in_database(chat_session.last_position)(self.chat))
        await self._send({"type": "forgotten"})

    async def _close_at(self, moment: datetime) -> None:
        await asyncio.sleep((moment - timezone.now()).total_seconds())
        await self._shut_out(EXPIRED)

    async def _shut_out(self, code: int | None = None) -> None:
        if not self.is_shut_out:
            self.is_shut_out = True
            await self.close(code)

    async def _is_still_welcome(self) -> bool:
        if not self.is_shut_out:
            try:
                await in_database(chat_session.check_again)(self.scope, self.chat)
            except (Denied, NotFound):
                await self._shut_out()
        return not self.is_shut_out

    async def _catch_up(self) -> None:
        while True:
            messages = await in_database(chat_session.messages_after)(self.chat, self.position)
            for message in messages:
                await self._send(chat_session.frame_for(message))
                self.position = message.position
            if self.is_shut_out:  # meanwhile, so they were not all shown
                return
            if hers := [message.pk for message in messages if message.is_hers]:
                await in_database(outbox.mark_shown_on_socket)(hers)
            if len(messages) < chat_session.REPLAY_PAGE:
                return

    async def _send(self, frame: dict[str, Any]) -> None:
        if not self.is_shut_out:
            await self.send(text_data=json.dumps(frame, ensure_ascii=False))
