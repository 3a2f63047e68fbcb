"""Bytes, however an editor saved them, to text."""

from contextlib import suppress
from pathlib import Path

from charset_normalizer import from_bytes

from athena.core.phrases import phrase
from personas.errors import InvalidFile

MAX_TEXT_BYTES = 512 * 1024
_ENCODINGS = ["utf_8", "utf_16", "utf_16_le", "utf_16_be", "utf_32", "gb18030", "cp1252"]


def read_text(path: Path, label: str) -> str:
    try:
        with path.open("rb") as file:
            return decode(file.read(MAX_TEXT_BYTES + 1), file=label)
    except OSError as error:
        raise InvalidFile(phrase("cannot be read: {}.", error.strerror), file=label) from None


def decode(data: bytes, *, file: str, limit: int = MAX_TEXT_BYTES) -> str:
    if len(data) > limit:
        raise InvalidFile(phrase("is larger than the limit of {:,} KiB.", limit // 1024), file=file)
    text = _as_text(data)
    if text is None or "\x00" in text:
        raise InvalidFile(phrase("is not a text file. Save it as UTF-8."), file=file)
    return text.removeprefix("\ufeff").replace("\r\n", "\n").replace("\r", "\n")


def _as_text(data: bytes) -> str | None:
    if b"\x00" not in data:
        with suppress(UnicodeDecodeError):  # valid UTF-8 is no matter for guessing
            return data.decode()
    # A high threshold, because YAML and Markdown are full of the punctuation that the detector counts as noise.
    match = from_bytes(data, cp_isolation=_ENCODINGS, threshold=1.0, preemptive_behaviour=False).best()
    return None if match is None else str(match)
