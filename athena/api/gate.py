"""What must happen before Django reads a request: keeping out what there is no room for, and noticing a hang-up."""

import asyncio
import json
import threading
from collections import Counter
from collections.abc import AsyncIterator, Awaitable, Callable, Iterator
from contextlib import asynccontextmanager, contextmanager
from dataclasses import dataclass
from typing import Any
from urllib.parse import parse_qsl

from athena.api import limits, origins
from athena.api.errors import error_body, openai_error_body
from channels_app.tokens import USER_PREFIX

CALLER_LEFT = "athena.caller_left"

Event = dict[str, Any]
Receive = Callable[[], Awaitable[Event]]


@dataclass
class Refusal(Exception):
    status: int
    code: str
    message: str

    def answer(self, path: str) -> tuple[list[tuple[bytes, bytes]], bytes]:
        """Its headers and its body."""
        is_openai = path.startswith("/v1/")
        error = (
            openai_error_body(self.status, self.code, self.message)
            if is_openai
            else error_body(self.code, self.message)
        )
        body = json.dumps(error).encode()
        headers = [(b"content-type", b"application/json"), (b"content-length", b"%d" % len(body))]
        return headers + [(b"retry-after", b"1")] * (self.status != 413), body


def too_large(limit: int) -> Refusal:
    return Refusal(413, "too_large", f"The body is over the limit of {limit >> 20} MiB.")


class Gate:
    def __init__(self, application: Any) -> None:
        self.application = application
        self.callers: dict[str, Counter[bytes]] = {kind: Counter() for kind in limits.AT_ONCE}
        self.in_all: Counter[str] = Counter()
        self.bytes_in_memory = 0
        self.room_was_made = asyncio.Condition()

    async def __call__(self, scope: Event, receive: Receive, send: Any) -> None:
        headers = dict(scope["headers"])
        if origin := origins.allowed(scope, headers):
            if scope["method"] == "OPTIONS":
                return await origins.answer_preflight(send, origin, headers)
            send = origins.sharing(send, origin)
        try:
            with self._counted(scope["type"], _credential(headers, scope["query_string"])):
                if scope["type"] == "http":
                    await self._request(scope, receive, send, headers.get(b"content-length", b""))
                else:
                    await self.application(scope, receive, send)
        except Refusal as refusal:
            if scope["type"] == "http":
                fields, body = refusal.answer(scope["path"])
                await send({"type": "http.response.start", "status": refusal.status, "headers": fields})
                await send({"type": "http.response.body", "body": body})
            else:
                await send({"type": "websocket.close"})

    async def _request(self, scope: Event, receive: Receive, send: Any, length: bytes) -> None:
        limit, declared = limits.largest_body(scope["path"]), int(length) if length.isdigit() else 0
        left, size = threading.Event(), 0

        async def watched_receive() -> Event:
            nonlocal size
            event = await receive()
            size += len(event.get("body", b""))
            if size > limit:
                raise too_large(limit)
            if event["type"] == "http.disconnect":
                left.set()
            return event

        if declared > limit:
            raise too_large(limit)
        try:
            async with self._room_for(declared):
                await self.application(scope | {CALLER_LEFT: left}, watched_receive, send)
        finally:
            left.set()

    @contextmanager
    def _counted(self, kind: str, credential: bytes) -> Iterator[None]:
        (most_each, most_in_all), callers = limits.AT_ONCE[kind], self.callers[kind]
        if credential.startswith(USER_PREFIX.encode()):
            most_each = limits.AT_ONCE_FOR_A_USER
        if callers[credential] >= most_each:
            raise Refusal(429, "rate_limited", f"This caller already has {most_each} requests open.")
        if self.in_all[kind] >= most_in_all:
            raise Refusal(503, "busy", f"The server already has {most_in_all} requests open. Send it again shortly.")
        callers[credential] += 1
        self.in_all[kind] += 1
        try:
            yield
        finally:
            self.in_all[kind] -= 1
            callers[credential] -= 1
            if not callers[credential]:
                del callers[credential]

    @asynccontextmanager
    async def _room_for(self, size: int) -> AsyncIterator[None]:
        if size <= limits.SMALL_BODY:
            yield
            return
        try:
            async with asyncio.timeout(limits.SECONDS_FOR_ROOM), self.room_was_made:
                await self.room_was_made.wait_for(lambda: self.bytes_in_memory + size <= limits.ROOM_FOR_BODIES)
        except TimeoutError:
            raise Refusal(503, "busy", "Other large requests are in the way. Send it again shortly.") from None
        self.bytes_in_memory += size
        try:
            yield
        finally:
            self.bytes_in_memory -= size
            async with self.room_was_made:
                self.room_was_made.notify_all()


def _credential(headers: dict[bytes, bytes], query: bytes) -> bytes:
    """Not yet checked. Whoever makes one up is soon refused, and uses up nobody else's share."""
    given = headers.get(b"authorization", b"").partition(b" ")[2].strip()
    return given or dict(parse_qsl(query.decode("latin-1"))).get("token", "").encode() or headers.get(b"cookie", b"")
