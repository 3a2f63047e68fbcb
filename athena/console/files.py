"""Pictures and sounds, in and out of the console."""

import re

from django.http import Http404, HttpRequest, HttpResponse

from athena.core import pictures
from athena.core.phrases import phrase
from personas.errors import Invalid


def served(request: HttpRequest, content: bytes | memoryview | None, media_type: str) -> HttpResponse:
    """With ranges, without which Safari plays nothing and no player can seek."""
    if content is None:
        raise Http404
    asked = re.fullmatch(r"bytes=(\d{1,12})-(\d{0,12})", request.headers.get("Range", ""))
    first, last = (int(asked[1]), min(int(asked[2] or len(content)), len(content) - 1)) if asked else (1, 0)
    if first > last:
        return HttpResponse(bytes(content), media_type, headers={"Accept-Ranges": "bytes"})
    part = {"Content-Range": f"bytes {first}-{last}/{len(content)}"}
    return HttpResponse(bytes(content[first : last + 1]), media_type, 206, headers=part)


def content_of(upload: object, limit: int = pictures.MAX_BYTES) -> bytes:
    content: bytes = upload.read(limit + 1)  # type: ignore[attr-defined]
    if len(content) > limit:
        raise Invalid(phrase("It is larger than {} MiB.", limit >> 20))
    return content
