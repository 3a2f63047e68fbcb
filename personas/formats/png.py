"""A character card inside a PNG."""

import base64
import io
import struct
import zlib
from collections.abc import Iterator, Mapping

from athena.core import pictures
from athena.core.phrases import phrase
from personas.errors import Invalid, InvalidFile
from personas.formats.folder import MAX_FOLDER_BYTES

SIGNATURE = b"\x89PNG\r\n\x1a\n"
AVATAR_SIDE = 1024
_KEYWORDS = (b"ccv3", b"chara")  # the first wins


def card_in(content: bytes, *, file: str) -> bytes | None:
    chunks = {keyword: (kind, rest) for kind, keyword, rest in _text_chunks(content, file) if keyword in _KEYWORDS}
    if not chunks:
        return None
    kind, rest = chunks.get(_KEYWORDS[0]) or chunks[_KEYWORDS[1]]
    try:
        is_packed = kind == b"zTXt" or (kind == b"iTXt" and rest[0] == 1)
        text = rest[2:].split(b"\0", 2)[2] if kind == b"iTXt" else rest[1:] if is_packed else rest
        text = zlib.decompressobj().decompress(text, MAX_FOLDER_BYTES) if is_packed else text
        return text if text.lstrip().startswith(b"{") else base64.b64decode(text + b"==")
    except (ValueError, IndexError, zlib.error):
        raise InvalidFile("holds a character card that is damaged.", file=file) from None


def as_avatar(content: bytes, *, file: str) -> bytes:
    try:
        return pictures.redrawn(content, side=AVATAR_SIDE, as_format="PNG")
    except Invalid as error:
        raise InvalidFile(error.cause, file=file) from None


def with_cards(avatar: bytes | None, cards: Mapping[str, bytes]) -> bytes:
    from PIL import Image, PngImagePlugin

    chunks = PngImagePlugin.PngInfo()
    for keyword, card in cards.items():
        chunks.add_text(keyword, base64.b64encode(card).decode())
    picture = (
        Image.open(io.BytesIO(as_avatar(avatar, file="Her avatar")))
        if avatar
        else Image.new("RGB", (400, 600), "#7c3aed")
    )
    picture.save(written := io.BytesIO(), "PNG", pnginfo=chunks)
    return written.getvalue()


def without_text(content: bytes, *, file: str) -> bytes:
    """Pillow refuses a picture whose packed text is large."""
    return SIGNATURE + b"".join(
        content[start:end] for kind, start, end in _chunks(content, file) if not kind.endswith(b"Xt")
    )


def _text_chunks(content: bytes, file: str) -> Iterator[tuple[bytes, bytes, bytes]]:
    for kind, start, end in _chunks(content, file):
        if kind in (b"tEXt", b"zTXt", b"iTXt"):
            keyword, _, rest = content[start + 8 : end - 4].partition(b"\0")
            yield kind, keyword.lower(), rest


def _chunks(content: bytes, file: str) -> Iterator[tuple[bytes, int, int]]:
    start = len(SIGNATURE)
    for _ in range(100_000):
        length, kind = struct.unpack(">I4s", content[start : start + 8].ljust(8, b"\xff"))
        if (end := start + length + 12) > len(content):
            break
        yield kind, start, end
        if kind == b"IEND":
            return
        start = end
    raise InvalidFile(phrase("is a PNG that is cut short or damaged. Download it again."), file=file)
