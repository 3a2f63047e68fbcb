"""What kind of sound or video some bytes are. What a sender declares is not trusted."""

import hashlib
from datetime import timedelta

from django.utils import timezone

from athena.core import pictures
from athena.core.phrases import phrase
from channels_app.models import Attachment
from personas.errors import Invalid

KEPT_FOR = timedelta(days=30)
MAX_NOTE = 4000  # characters
EXTENSIONS = {
    "image/jpeg": "jpg",
    "image/png": "png",
    "image/gif": "gif",
    "image/webp": "webp",
    "image/bmp": "bmp",
    "audio/mpeg": "mp3",
    "audio/ogg": "ogg",
    "audio/mp4": "m4a",
    "audio/wav": "wav",
    "audio/webm": "webm",
    "audio/flac": "flac",
    "audio/amr": "amr",
    "video/mp4": "mp4",
    "video/webm": "webm",
}
_MARKS = [
    (0, b"OggS", "ogg"),
    (8, b"WAVE", "wav"),
    (0, b"ID3", "mpeg"),
    (0, b"\x1aE\xdf\xa3", "webm"),
    (4, b"ftyp", "mp4"),
    (0, b"fLaC", "flac"),
    (0, b"#!AMR", "amr"),
]


def sound_type(content: bytes) -> str:
    if b"#!SILK" in content[:10]:
        raise Invalid(phrase("It is in SILK, which Athena cannot read."))
    if container := _container(content):
        return f"audio/{container}"
    raise Invalid(phrase("It is not a sound that can be read."))


def video_type(content: bytes) -> str:
    """ComfyUI's own nodes save a clip as an animated picture."""
    container = _container(content)
    return f"video/{container}" if container in ("mp4", "webm") else pictures.type_of(content)


def file_name(stem: object, media_type: str) -> str:
    return f"{stem}.{EXTENSIONS.get(media_type, 'bin')}"


def receive(attachment: Attachment, content: bytes) -> Attachment:
    """Gives it its content, in the form in which that is kept."""
    if attachment.kind == Attachment.Kind.VOICE:
        attachment.content, attachment.media_type = content, sound_type(content)
    else:
        attachment.content, attachment.media_type = (redrawn := pictures.redrawn(content)), "image/jpeg"
        attachment.digest = hashlib.sha256(redrawn).hexdigest()
    return attachment


def known_description(persona_id: int, picture: Attachment) -> str:
    """The same picture is described only once."""
    described = Attachment.objects.filter(digest=picture.digest, message__channel__persona=persona_id)
    return (
        described.exclude(description="").values_list("description", flat=True).first() or "" if picture.digest else ""
    )


def to_send(content: bytes, *, note: str) -> Attachment:
    if len(content) > pictures.MAX_BYTES:
        raise Invalid(phrase("It is larger than {} MiB.", pictures.MAX_BYTES >> 20))
    if _container(content):
        return Attachment(kind=Attachment.Kind.VOICE, media_type=sound_type(content), content=content, note=note)
    return Attachment(kind=Attachment.Kind.IMAGE, media_type=pictures.type_of(content), content=content, note=note)


def _container(content: bytes) -> str:
    is_bare_mp3 = content[:1] == b"\xff" and content[1:2] >= b"\xe0"
    return next((name for at, mark, name in _MARKS if content.startswith(mark, at)), "mpeg" if is_bare_mp3 else "")


def drop_old_content() -> None:
    """That there was one stays."""
    old = Attachment.objects.filter(content__isnull=False, created_at__lt=timezone.now() - KEPT_FOR)
    old.update(content=None, media_type="")
