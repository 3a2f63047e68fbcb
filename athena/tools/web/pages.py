"""An address that anyone may have written, to bytes or to readable text."""

import asyncio
import re
from collections.abc import Collection
from contextlib import suppress
from typing import TYPE_CHECKING

from athena.core.language import tr
from personas.errors import AthenaError

if TYPE_CHECKING:
    from athena.core.network.downloads import Download

MOST_BYTES = 2 << 20
SECONDS = 20
MOST_ELEMENTS = 20_000  # the extractor's time grows faster than the page
_WEB_ENCODING = re.compile("utf-?(8|16)|gb|big5|shift|euc|iso-|windows-|koi8|latin")  # others can take minutes
_TEXT = ("text/", "application/json", "application/xml", "+xml", "+json")


def fetch(url: str, *, trusted: str, limit: int = MOST_BYTES, seconds: float = SECONDS) -> "Download":
    import aiohttp

    from athena.core.network import downloads, sessions

    async def get(places: Collection[str]) -> "Download":
        async with asyncio.timeout(seconds), sessions.session() as inside, sessions.public_session() as outside:
            return await downloads.download(url, limit=limit, trusted=places, inside=inside, outside=outside)

    try:
        return asyncio.run(get(downloads.places_in(trusted)))
    except TimeoutError:
        raise AthenaError(tr("It did not come in {:g} seconds.", seconds)) from None
    except (aiohttp.ClientError, downloads.DownloadFailed, ValueError) as error:
        is_private = isinstance(getattr(error, "os_error", None), sessions.PrivateAddress)
        raise AthenaError(
            tr("It is a private address.") if is_private else tr("It could not be fetched: {}", error)
        ) from None


def readable(page: "Download") -> tuple[str, str]:
    """Its title and its text."""
    import trafilatura
    from trafilatura.utils import decode_file

    is_html = "html" in page.media_type or page.content.lstrip()[:14].lower().startswith((b"<!doctype html", b"<html"))
    if not (is_html or any(mark in page.media_type for mark in _TEXT)):
        raise AthenaError(tr("It is not a page of text ({}).", page.media_type[:60]))
    text = _as_declared(page) or decode_file(page.content)
    tree = trafilatura.load_html(text) if is_html else None
    if tree is None:
        return "", text
    title = " ".join((tree.findtext(".//title") or "").split())[:300]
    is_small = text.count("<") < 2 * MOST_ELEMENTS
    article = is_small and trafilatura.extract(
        text, url=page.url, output_format="markdown", include_links=True, fast=True
    )
    return title, article or trafilatura.html2txt(text)


def _as_declared(page: "Download") -> str:
    with suppress(LookupError, ValueError):
        return page.content.decode(charset) if _WEB_ENCODING.match(charset := (page.charset or "").lower()) else ""
    return ""
