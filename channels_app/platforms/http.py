"""HTTP for adapters, where what matters about a failure is whether the request may have arrived."""

import json
from collections.abc import AsyncIterator, Mapping
from dataclasses import dataclass
from typing import Any

import aiohttp

from athena.core.network.downloads import DownloadFailed, read_at_most
from athena.core.network.headers import retry_after
from athena.core.phrases import phrase
from channels_app.platforms.interface import PlatformError, Refused, SignInRefused, TryLater

MAX_ANSWER_BYTES = 16 * 1024 * 1024
NEVER_SENT = (aiohttp.ClientConnectorError, aiohttp.ConnectionTimeoutError)


@dataclass(frozen=True)
class Answer:
    status: int
    headers: Mapping[str, str]
    text: str

    @property
    def json(self) -> Any:
        """An empty object if it is not JSON, as a proxy's error page is not."""
        try:
            return json.loads(self.text) or {}
        except ValueError:
            return {}

    def checked(self, cause: str = "", *, seconds: float | None = None) -> "Answer":
        cause = phrase("It answered {}: {}", self.status, cause or self.text[:300])
        if self.status == 429:
            raise TryLater(cause, seconds or retry_after(self.headers))
        if self.status == 401:
            raise SignInRefused(cause)
        if 300 <= self.status < 500 or self.status == 501:
            raise Refused(cause)
        if self.status >= 500:
            raise PlatformError(cause)
        return self


async def request(
    session: aiohttp.ClientSession, method: str, url: str, *, seconds: float = 30, **options: Any
) -> Answer:
    timeout = aiohttp.ClientTimeout(total=seconds, connect=10)
    try:
        async with session.request(method, url, timeout=timeout, allow_redirects=False, **options) as response:
            body = await read_at_most(response, MAX_ANSWER_BYTES)
            return Answer(response.status, response.headers, body.decode(errors="replace"))
    except NEVER_SENT as error:
        raise TryLater(phrase("It cannot be reached: {}", error)) from None
    except DownloadFailed as error:
        raise PlatformError(str(error)) from None


async def frames_of(
    socket: aiohttp.ClientWebSocketResponse[Any], *, silence: float | None
) -> AsyncIterator[dict[str, Any]]:
    """Until it closes, or has been silent for too long to be alive."""
    while (frame := await socket.receive(timeout=silence)).type in (aiohttp.WSMsgType.TEXT, aiohttp.WSMsgType.BINARY):
        yield json.loads(frame.data)
