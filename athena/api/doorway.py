"""What must happen before Django reads a request: refusing a huge body, and noticing a caller who hangs up."""

import json
import threading
from collections.abc import Awaitable, Callable
from typing import Any

from athena.api.errors import error_body

MAX_BODY = 1024 * 1024
MAX_BULK_BODY = 16 * 1024 * 1024
_BULK_ROUTES = ("personas", "history", "attention/replay", "imports", "stickers", "appearances")
_BULK_PATHS = ("/admin/", "/v1/chat/", *(f"/api/v1/{route}/" for route in _BULK_ROUTES))
CALLER_LEFT = "athena.caller_left"

Event = dict[str, Any]


class _TooLarge(Exception):
    pass


class Doorway:
    def __init__(self, application: Any) -> None:
        self.application = application

    async def __call__(self, scope: Event, receive: Callable[[], Awaitable[Event]], send: Any) -> None:
        limit = MAX_BULK_BODY if scope["path"].startswith(_BULK_PATHS) else MAX_BODY
        left, size = threading.Event(), 0

        async def watched_receive() -> Event:
            nonlocal size
            event = await receive()
            size += len(event.get("body", b""))
            if size > limit:
                raise _TooLarge
            if event["type"] == "http.disconnect":
                left.set()
            return event

        try:
            await self.application(scope | {CALLER_LEFT: left}, watched_receive, send)
        except _TooLarge:
            body = json.dumps(error_body("too_large", f"The body is over the limit of {limit >> 20} MiB."))
            await send(
                {"type": "http.response.start", "status": 413, "headers": [(b"content-type", b"application/json")]}
            )
            await send({"type": "http.response.body", "body": body.encode()})
        finally:
            left.set()
