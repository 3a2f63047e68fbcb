"""CORS for what a user's token reaches, so that a page on an allowed origin can call it. No cookie is ever allowed."""

from collections.abc import Awaitable, Callable
from typing import Any

from django.conf import settings

Send = Callable[[dict[str, Any]], Awaitable[None]]
_PATHS = ("/v1/", "/api/v1/attachments/")


def allowed(scope: dict[str, Any], headers: dict[bytes, bytes]) -> bytes:
    """The request's origin, if the answer may be shared with it."""
    origin = headers.get(b"origin", b"")
    is_shared = origin and scope["type"] == "http" and scope["path"].startswith(_PATHS)
    return origin if is_shared and origin.decode("latin-1") in settings.CSRF_TRUSTED_ORIGINS else b""


def sharing(send: Send, origin: bytes) -> Send:
    fields = [
        (b"access-control-allow-origin", origin),
        (b"access-control-expose-headers", b"retry-after, x-should-retry"),
        (b"vary", b"origin"),
    ]

    async def shared(event: dict[str, Any]) -> None:
        await send(event | {"headers": [*event["headers"], *fields]} if "status" in event else event)

    return shared


async def answer_preflight(send: Send, origin: bytes, headers: dict[bytes, bytes]) -> None:
    """SDKs send headers of their own, so all that are asked for are allowed."""
    fields = [
        (b"access-control-allow-headers", headers.get(b"access-control-request-headers", b"authorization")),
        (b"access-control-allow-methods", b"GET, POST"),
        (b"access-control-max-age", b"600"),
    ]
    if b"access-control-request-private-network" in headers:  # a public page, and Athena at home
        fields.append((b"access-control-allow-private-network", b"true"))
    await sharing(send, origin)({"type": "http.response.start", "status": 204, "headers": fields})
    await send({"type": "http.response.body", "body": b""})
