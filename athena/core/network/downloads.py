"""Fetching an address that came from a chat, which anyone may have written."""

import base64
import re
from collections.abc import Collection
from dataclasses import dataclass

import aiohttp
from yarl import URL

from athena.core.phrases import phrase
from personas.errors import AthenaError

MOST_REDIRECTS = 4


class DownloadFailed(AthenaError):
    code = "download_failed"


def place_of(url: str) -> str:
    return f"{URL(url).host}:{URL(url).port}"


def places_in(written: str) -> set[str]:
    """Of a setting that lists them as host:port or as addresses."""
    return {place_of(each if "//" in each else f"http://{each}") for each in re.findall(r"[^\s,]+", written)}


@dataclass(frozen=True)
class Download:
    content: bytes
    media_type: str = ""  # as declared
    charset: str | None = None
    url: str = ""  # after redirects


async def download(
    url: str, *, limit: int, trusted: Collection[str], inside: aiohttp.ClientSession, outside: aiohttp.ClientSession
) -> Download:
    """`trusted` are places, as host:port, that the operator named. Each redirect is judged anew."""
    if url.startswith(("data:", "base64://")):
        written = url.removeprefix("base64://").rpartition(",")[2]
        if len(written) > limit * 4 // 3 + 4:
            raise DownloadFailed(phrase("It is larger than {} MiB.", limit >> 20))
        return Download(base64.b64decode(written))
    for _ in range(MOST_REDIRECTS + 1):
        if URL(url).scheme not in ("http", "https"):
            raise DownloadFailed("It is not at an http(s) address.")
        async with (inside if place_of(url) in trusted else outside).get(url, allow_redirects=False) as response:
            if response.status == 200:
                return Download(await read_at_most(response, limit), response.content_type, response.charset, url)
            if not (300 <= response.status < 400 and "Location" in response.headers):
                raise DownloadFailed(f"It answered {response.status}.")
            url = str(response.url.join(URL(response.headers["Location"])))
    raise DownloadFailed("It redirects too often.")


async def read_at_most(response: aiohttp.ClientResponse, limit: int) -> bytes:
    """Counted as it is unpacked, whatever length was declared."""
    body = bytearray()
    async for block in response.content.iter_chunked(65536):
        body += block
        if len(body) > limit:
            raise DownloadFailed(phrase("It is larger than {} MiB.", limit >> 20))
    return bytes(body)
