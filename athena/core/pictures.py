"""Reading and redrawing pictures."""

import io
import threading
from contextlib import nullcontext

from athena.core.phrases import phrase
from personas.errors import Invalid

MAX_BYTES = 10 * 1024 * 1024
MAX_PIXELS = 40_000_000
LONGEST_SIDE = 1280
_FORMATS = ("JPEG", "PNG", "GIF", "WEBP", "BMP")
# A file of a few kilobytes can take hundreds of megabytes to decode, so large pictures take turns.
_LARGE_PIXELS, _one_large = 1_000_000, threading.Lock()


def redrawn(content: bytes, *, side: int = LONGEST_SIDE, as_format: str = "JPEG") -> bytes:
    """Small, in a format that every model takes, and with none of the original's metadata."""
    from PIL import Image, ImageOps

    try:
        with Image.open(io.BytesIO(content), formats=_FORMATS) as opened:
            if opened.width * opened.height > MAX_PIXELS:
                raise Invalid(phrase("It has too many pixels."))
            with _one_large if opened.width * opened.height > _LARGE_PIXELS else nullcontext():
                opened.thumbnail((side, side))
                picture = ImageOps.exif_transpose(opened).convert("RGBA")
    except (OSError, ValueError, SyntaxError, Image.DecompressionBombError):
        raise Invalid(phrase("It is not a picture that can be read.")) from None
    if as_format == "JPEG":
        picture = Image.alpha_composite(Image.new("RGBA", picture.size, "white"), picture).convert("RGB")
    picture.save(written := io.BytesIO(), as_format, quality=85)
    return written.getvalue()


def type_of(content: bytes) -> str:
    from PIL import Image

    try:
        with Image.open(io.BytesIO(content), formats=_FORMATS) as picture:
            if picture.width * picture.height > MAX_PIXELS:
                raise Invalid(phrase("It has too many pixels."))
            return "image/jpeg" if picture.format == "MPO" else picture.get_format_mimetype() or ""
    except (OSError, ValueError, Image.DecompressionBombError):
        raise Invalid(phrase("It is not a picture that can be read.")) from None
