"""Live events, through Redis. They are hints: whoever misses one finds the truth in PostgreSQL."""

import asyncio
import hashlib
import json
import logging
import threading
import time
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager, suppress
from functools import cache
from queue import SimpleQueue
from typing import Any, NamedTuple

from channels.layers import get_channel_layer
from django.conf import settings
from django.db import transaction
from redis import Redis, RedisError

from channels_app.keys import Key
from channels_app.models import Channel

EVENTS = "events"
_GATHER_SECONDS = 0.01
_outgoing: SimpleQueue[tuple[str, dict[str, Any]]] = SimpleQueue()
_starting = threading.Lock()

logger = logging.getLogger(__name__)


class Typing(NamedTuple):
    persona_id: int
    slug: str
    chat: str
    kind: str
    encrypted_context: str
    is_polled: bool  # it is for an adapter that polls the outbox, and not for a connection


def group_name(persona_id: int, key: Key) -> str:
    return "chat." + hashlib.sha256(f"{persona_id}/{key}".encode()).hexdigest()[:32]


def show(channel: Channel, frame: dict[str, Any]) -> None:
    """Pass a frame that is not stored, such as typing or a draft, to the channel's sockets."""
    _publish(_group_of(channel), {"type": "chat.frame", "frame": frame})


def announce_messages(channel: Channel) -> None:
    transaction.on_commit(lambda: _publish(_group_of(channel), {"type": "chat.stored"}))


def announce_forgetting(channel: Channel) -> None:
    transaction.on_commit(lambda: _publish(_group_of(channel), {"type": "chat.forgotten"}))


def announce_events() -> None:
    transaction.on_commit(lambda: _publish(EVENTS, {"type": "events.stored"}))


def outbox_topic(platform: str) -> str:
    return f"outbox:{platform}"


def typing_topic(platform: str) -> str:
    return f"typing:{platform}"


def announce_deliveries(channel: Channel, *, has_a_pause: bool) -> None:
    hint = f"{channel.persona_id} {channel.pk} {channel.kind} {has_a_pause:d}"
    transaction.on_commit(lambda: _hint(outbox_topic(channel.platform), hint))


def announce_typing(platform: str, typing: Typing) -> None:
    _hint(typing_topic(platform), json.dumps(typing))


@contextmanager
def watching_the_outbox(platform: str) -> Iterator[Callable[[float], Typing | None]]:
    """Yield a function that waits so many seconds, or until a delivery is queued or she starts typing."""
    listener = _redis().pubsub(ignore_subscribe_messages=True)

    def wait(seconds: float) -> Typing | None:
        try:
            return typing_in(listener.get_message(timeout=seconds))
        except (RedisError, RuntimeError):
            time.sleep(seconds)
            return None

    with listener:
        with suppress(RedisError):
            listener.subscribe(outbox_topic(platform), typing_topic(platform))
        yield wait


def typing_in(hint: Mapping[str, Any] | None) -> Typing | None:
    return Typing(*json.loads(hint["data"])) if hint and hint["channel"].startswith(b"typing:") else None


def _hint(topic: str, text: str) -> None:
    with suppress(RedisError):
        _redis().publish(topic, text)


@cache
def _redis() -> Redis:
    return Redis.from_url(settings.REDIS_URL, socket_connect_timeout=2, socket_timeout=10, max_connections=10_000)


def _group_of(channel: Channel) -> str:
    return group_name(channel.persona_id, channel.key)


def _publish(group: str, event: dict[str, Any]) -> None:
    _outgoing.put((group, event))
    with _starting:
        _publisher()


@cache
def _publisher() -> None:
    threading.Thread(target=_publish_for_ever, name="live-events", daemon=True).start()


def _publish_for_ever() -> None:
    """In order, and on one event loop, since the channel layer connects again for each loop."""
    loop = asyncio.new_event_loop()
    while True:
        batch = [_outgoing.get(), *(_outgoing.get() for _ in range(_outgoing.qsize()))]
        # Of the same hint given several times, the last is enough.
        latest = {(group, event["type"] if len(event) == 1 else at): at for at, (group, event) in enumerate(batch)}
        try:
            loop.run_until_complete(_send([batch[at] for at in sorted(latest.values())]))
        except Exception as error:
            logger.warning("Live events were dropped: %s", error)
        time.sleep(_GATHER_SECONDS)


async def _send(events: list[tuple[str, dict[str, Any]]]) -> None:
    layer: Any = get_channel_layer()
    for group, event in events:
        await layer.group_send(group, event)
