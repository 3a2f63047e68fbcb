import base64
import io

from PIL import Image


def picture_of(colour, as_format="PNG", size=(40, 30)):
    Image.new("RGB", size, colour).save(written := io.BytesIO(), as_format)
    return written.getvalue()


def is_mostly(colour, picture):
    """`picture` is bytes or a data: address. JPEG shifts a colour a little."""
    content = base64.b64decode(picture.partition(",")[2]) if isinstance(picture, str) else picture
    found = Image.open(io.BytesIO(content)).convert("RGB").getpixel((0, 0))
    return all(abs(a - b) < 12 for a, b in zip(found, Image.new("RGB", (1, 1), colour).getpixel((0, 0)), strict=True))
