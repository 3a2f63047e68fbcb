"""Sending a connection's deliveries: one at a time in each channel, and channels side by side."""

import asyncio
import logging
import time
from contextlib import suppress

from django.conf import settings
from redis import RedisError
from redis.asyncio import Redis

from athena.core import table_cache
from athena.gateway.link import GatewayLink, patiently
from athena.gateway.pace import Pace
from channels_app import live
from channels_app.connections import deliveries
from channels_app.platforms.interface import Adapter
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
            listening.cancel()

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
            if (wait := max(ready.seconds, pace.wait(now), self.overall.wait(now))) > 0:
                pause = min(pause, wait)
            else:
                self.overall.note(now)
                self.busy[ready.channel_id] = asyncio.create_task(self._send_next(ready.channel_id, pace))
        return pause

    async def _send_next(self, channel_id: int, pace: Pace) -> None:
        connection = self.link.connection
        try:
            outgoing = await patiently(deliveries.claim, connection, channel_id, self.receipt_seconds)
            if outgoing is None:
                await asyncio.sleep(0.2)
                return
            pace.note(time.monotonic())
            try:
                message_id = await asyncio.wait_for(self.adapter.send(outgoing), SEND_SECONDS)
            except Exception as error:
                await patiently(deliveries.note_failure, connection, outgoing.id, error, self.link.explain(error))
            else:
                await patiently(deliveries.note_success, outgoing.id, message_id)
        except Exception as error:
            logger.error("Sending for the connection %s failed: %s", connection, self.link.explain(error))
            await asyncio.sleep(POLL_SECONDS)
        finally:
            del self.busy[channel_id]
            self.should_look.set()

    def _announced(self, persona_id: str, channel_id: str, kind: str) -> None:
        """While nothing else waits, the channel can start with no look at the others."""
        if int(persona_id) == self.link.connection.persona_id:
            ready = deliveries.Ready(int(channel_id), kind, 0)
            if not self.is_idle or not self.link.is_online.is_set() or self._start([ready]) < POLL_SECONDS:
                self.should_look.set()

    async def _listen(self) -> None:
        while True:
            with suppress(RedisError, OSError):
                async with Redis.from_url(settings.REDIS_URL) as redis, redis.pubsub() as listener:
                    await listener.subscribe(live.outbox_topic(self.link.connection.platform))
                    while True:
                        if message := await listener.get_message(ignore_subscribe_messages=True, timeout=60):
                            self._announced(*message["data"].decode().split())
            await asyncio.sleep(1)
