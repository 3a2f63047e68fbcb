"""Pictures from chats, and files that she sends."""

import io
from datetime import timedelta
from pathlib import PurePath

from django.utils import timezone

from channels_app.models import Attachment
from personas.errors import Invalid

MAX_BYTES = 10 * 1024 * 1024
MAX_PIXELS = 40_000_000
LONGEST_SIDE = 1280
KEPT_FOR = timedelta(days=30)
_FORMATS = ("JPEG", "PNG", "GIF", "WEBP", "BMP")
_SOUNDS = {".mp3": "audio/mpeg", ".ogg": "audio/ogg", ".opus": "audio/ogg", ".m4a": "audio/mp4", ".wav": "audio/wav"}


def redrawn(content: bytes, *, side: int = LONGEST_SIDE, as_format: str = "JPEG") -> bytes:
    """Small, in a format that every model takes, and with none of the original's metadata."""
    from PIL import Image, ImageOps

    try:
        with Image.open(io.BytesIO(content), formats=_FORMATS) as opened:
            if opened.width * opened.height > MAX_PIXELS:
                raise Invalid("It has too many pixels.")
            opened.thumbnail((side, side))
            picture = ImageOps.exif_transpose(opened).convert("RGBA")
    except (OSError, ValueError, SyntaxError, Image.DecompressionBombError):
        raise Invalid("It is not a picture that can be read.") from None
    if as_format == "JPEG":
        picture = Image.alpha_composite(Image.new("RGBA", picture.size, "white"), picture).convert("RGB")
    picture.save(written := io.BytesIO(), as_format, quality=85)
    return written.getvalue()


def to_send(name: str, content: bytes, *, as_sticker: bool = False) -> Attachment:
    from PIL import Image

    if len(content) > MAX_BYTES:
        raise Invalid(f"It is larger than {MAX_BYTES >> 20} MiB.")
    if media_type := _SOUNDS.get(PurePath(name).suffix.lower()):
        return Attachment(kind=Attachment.Kind.VOICE, media_type=media_type, content=content, note=name)
    try:
        with Image.open(io.BytesIO(content), formats=_FORMATS) as picture:
            media_type = picture.get_format_mimetype() or ""
    except (OSError, ValueError, Image.DecompressionBombError):
        raise Invalid("Only a picture or a sound can be sent.") from None
    kind = Attachment.Kind.STICKER if as_sticker else Attachment.Kind.IMAGE
    return Attachment(kind=kind, media_type=media_type, content=content, note=name)


def drop_old_content() -> None:
    """That there was one stays."""
    Attachment.objects.filter(content__isnull=False, created_at__lt=timezone.now() - KEPT_FOR).update(
        content=None, media_type=""
    )
