"""The pictures, sound and files of a client's message."""

import base64
import io
import math

from athena.mind.context.attachments import MOST_PICTURES
from channels_app import media
from channels_app.models import Attachment
from personas.formats.json_files import Loose

KINDS = {"image_url": Attachment.Kind.IMAGE, "input_audio": Attachment.Kind.VOICE, "file": Attachment.Kind.FILE}
MOST_PARTS = 4 * MOST_PICTURES  # with more on one sheet, they would be too small to make out
TILE = 640  # pixels


def read(parts: list[Loose]) -> list[Attachment]:
    """A turn shows her only so many pictures, so a message with more has them side by side on that many sheets."""
    found = list(map(_attachment, parts[:MOST_PARTS]))
    pictures = [each for each in found if each.kind == Attachment.Kind.IMAGE and each.content]
    others = [each for each in found if each.kind != Attachment.Kind.IMAGE or not each.content]
    if len(pictures) <= MOST_PICTURES:
        return others + pictures
    numbered = list(enumerate(pictures, 1))
    ends = [len(pictures) * sheet // MOST_PICTURES for sheet in range(MOST_PICTURES + 1)]
    return others + [_sheet(dict(numbered[ends[at] : ends[at + 1]])) for at in range(MOST_PICTURES)]


def _attachment(part: Loose) -> Attachment:
    """Only what comes inside the request is read. A picture at a web address is noted, and not fetched."""
    name = next(each for each in KINDS if part.has(each))
    attachment, inner = Attachment(kind=KINDS[name]), part[name]
    if attachment.kind == Attachment.Kind.FILE:
        attachment.note = inner["filename"].text()[:200]
        return attachment
    written = (inner.get("url", "data") if isinstance(inner.value, dict) else inner).text()
    try:
        media.receive(attachment, base64.b64decode(written.rpartition(",")[2], validate=True))
    except ValueError:
        attachment.problem = "It did not come inside the request."
    return attachment


def _sheet(pictures: dict[int, Attachment]) -> Attachment:
    """Its note has their numbers in the message, in reading order."""
    from PIL import Image, ImageOps

    sheet = next(iter(pictures.values()))
    if len(pictures) > 1:
        canvas = Image.new("RGB", (2 * TILE, math.ceil(len(pictures) / 2) * TILE), "white")
        for at, each in enumerate(pictures.values()):
            tile = ImageOps.contain(Image.open(io.BytesIO(each.content or b"")), (TILE - 8, TILE - 8))
            canvas.paste(tile, (at % 2 * TILE, at // 2 * TILE))
        canvas.save(drawn := io.BytesIO(), "JPEG", quality=95)
        media.receive(sheet, drawn.getvalue())
    sheet.note = " ".join(f"#{number}" for number in pictures)
    return sheet
