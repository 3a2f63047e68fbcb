"""Sending a connection's deliveries: one at a time in each channel, and channels side by side."""

import asyncio
import logging
import math
import time
from collections.abc import Mapping
from contextlib import suppress
from dataclasses import replace
from typing import Any

from django.conf import settings
from redis import RedisError
from redis.asyncio import Redis

from athena.core import table_cache
from athena.core.encryption import unseal
from athena.gateway.link import GatewayLink, patiently
from athena.gateway.pace import Pace
from channels_app import live
from channels_app.connections import deliveries
from channels_app.models import Channel
from channels_app.platforms.interface import Adapter, Outgoing
from personas.config import options_for

POLL_SECONDS = 2  # an announcement through Redis is only a hint
SEND_SECONDS = 90
LAST_WORDS_SECONDS = 3

logger = logging.getLogger(__name__)


class Sender:
    def __init__(self, link: GatewayLink, adapter: Adapter) -> None:
        self.link, self.adapter = link, adapter
        self.overall = Pace(link.platform.rates.get("all", ()))
        self.paces: dict[int, Pace] = {}
        self.busy: dict[int, asyncio.Task[None]] = {}
        self.last_sent: dict[int, tuple[float, Outgoing | None]] = {}  # when, and what until typing has followed it
        self.typing: set[asyncio.Task[None]] = set()
        self.should_look = asyncio.Event()
        self.is_idle = False  # nothing was waiting at the last look

    async def run(self) -> None:
        listening = asyncio.create_task(self._listen())
        try:
            await patiently(deliveries.recover, self.link.connection)
            while True:
                await self.link.is_online.wait()
                self.should_look.clear()
                waiting = await patiently(self._look)
                pause, self.is_idle = self._start(waiting), not waiting
                with suppress(TimeoutError):
                    async with asyncio.timeout(pause):
                        await self.should_look.wait()
        finally:
            for task in (listening, *self.typing):
                task.cancel()

    async def finish(self, *, is_leaving: bool) -> None:
        """What is still unanswered after this stays claimed, and the next holder settles it."""
        if self.busy:
            sends = list(self.busy.values())
            try:
                await asyncio.wait(sends, timeout=LAST_WORDS_SECONDS if is_leaving else SEND_SECONDS)
            finally:
                for task in sends:
                    task.cancel()

    @table_cache.in_use()
    def _look(self) -> list[deliveries.Ready]:
        waiting = deliveries.waiting_channels(self.link.connection)
        self.receipt_seconds = options_for(self.link.connection.persona_id).receipt_seconds
        return waiting

    def _start(self, waiting: list[deliveries.Ready]) -> float:
        """Start each that may go now, and return how long the first of the others must wait."""
        pause: float = POLL_SECONDS
        for ready in (each for each in waiting if each.channel_id not in self.busy):
            now = time.monotonic()
            pace = self.paces.setdefault(ready.channel_id, Pace(self.link.platform.rates.get(ready.kind, ())))
            if (wait := max(ready.seconds, self._time_to_type(ready, now), pace.wait(now), self.overall.wait(now))) > 0:
                pause = min(pause, wait)
            else:
                self.overall.note(now)
                self.busy[ready.channel_id] = asyncio.create_task(self._send_next(ready.channel_id, pace))
        return pause

    def _time_to_type(self, ready: deliveries.Ready, now: float) -> float:
        sent_at, sent = self.last_sent.get(ready.channel_id, (-math.inf, None))
        if (left := sent_at + ready.pause - now) > 0 and sent:
            self.last_sent[ready.channel_id] = sent_at, None
            self._show_typing(sent.chat, sent.is_private, sent.context, asks_for=ready.channel_id)
        return left

    def _show_typing(self, chat: str, is_private: bool, context: Mapping[str, Any], asks_for: int = 0) -> None:
        """`asks_for` is the channel's id, if nobody has checked yet that she may."""

        async def show() -> None:
            with suppress(Exception):
                if not asks_for or await patiently(deliveries.may_show_typing, asks_for):
                    await self.adapter.show_typing(chat, is_private=is_private, context=context)

        self.typing.add(task := asyncio.create_task(show()))
        task.add_done_callback(self.typing.discard)

    async def _send_next(self, channel_id: int, pace: Pace) -> None:
        connection = self.link.connection
        try:
            outgoing = await patiently(deliveries.claim, connection, channel_id, self.receipt_seconds)
            if outgoing is None:
                await asyncio.sleep(0.2)
                return
            pace.note(time.monotonic())
            try:
                sending = self.adapter.act(outgoing) if outgoing.act else self.adapter.send(outgoing)
                message_id = await asyncio.wait_for(sending, SEND_SECONDS) or ""
            except Exception as error:
                await patiently(deliveries.note_failure, connection, outgoing.id, error, self.link.explain(error))
            else:
                self.last_sent[channel_id] = time.monotonic(), replace(outgoing, text="", file=None)
                await patiently(deliveries.note_success, outgoing.id, message_id)
        except Exception as error:
            logger.error("Sending for the connection %s failed: %s", connection, self.link.explain(error))
            await asyncio.sleep(POLL_SECONDS)
        finally:
            del self.busy[channel_id]
            self.should_look.set()

    def _take_hint(self, hint: dict[str, Any]) -> None:
        if (typing := live.typing_in(hint)) is None:
            self._announced(*hint["data"].decode().split())
        elif typing.persona_id == self.link.connection.persona_id and not typing.is_polled:
            self._show_typing(typing.chat, typing.kind == Channel.Kind.PRIVATE, unseal(typing.encrypted_context))

    def _announced(self, persona_id: str, channel_id: str, kind: str, has_a_pause: str) -> None:
        """While nothing else waits, the channel can start with no look at the others."""
        if int(persona_id) == self.link.connection.persona_id:
            ready = deliveries.Ready(int(channel_id), kind, 0)
            may_start = self.is_idle and self.link.is_online.is_set() and has_a_pause == "0"
            if not may_start or self._start([ready]) < POLL_SECONDS:
                self.should_look.set()

    async def _listen(self) -> None:
        while True:
            with suppress(RedisError, OSError):
                async with Redis.from_url(settings.REDIS_URL) as redis, redis.pubsub() as listener:
                    platform = self.link.connection.platform
                    await listener.subscribe(live.outbox_topic(platform), live.typing_topic(platform))
                    while True:
                        if message := await listener.get_message(ignore_subscribe_messages=True, timeout=60):
                            self._take_hint(message)
            await asyncio.sleep(1)
