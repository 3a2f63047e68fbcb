"""Times as phones and spreadsheets write them, where only the whole file shows which number is the day."""

import re
from collections.abc import Sequence
from contextlib import suppress
from datetime import datetime

from athena.core.phrases import phrase
from personas.errors import InvalidFile
from personas.formats.json_files import Loose
from personas.formats.logs.log import time_of

ORDERS = ("dmy", "mdy", "ymd")
_HALF = r"(?:[AaPp]\.?\s?[Mm]\.?|[上中下]午|凌晨|清晨|早上|傍晚|晚上|半夜|午夜)"
_DAY = r"(\d{1,4})([-/.年]) ?(\d\d?)[-/.月] ?(\d{1,4})[.日]?"
_CLOCK = rf"[,，]?\s*({_HALF})?\s*(?<!\d)(\d\d?)[:.](\d\d)(?:[:.](\d\d))?(?:\s*({_HALF}))?"
STAMP = re.sub(r"\((?!\?)", "(?:", _DAY + _CLOCK)  # with no groups, for use inside other patterns
_WRITTEN = re.compile(f"{_DAY}(?:{_CLOCK})?")


def times_of(file: str, written: Sequence[tuple[int, str]], order: str) -> list[datetime]:
    """Each comes with its line. One that names no zone gets none."""
    numbered = [(line, found) for line, text in written if (found := _WRITTEN.fullmatch(text))]
    order = order or _order_of(file, [each for each in numbered if len(each[1][1]) <= 2])
    return [_time(file, line, text, order) for line, text in written]


def _order_of(file: str, dates: Sequence[tuple[int, re.Match[str]]]) -> str:
    for _, found in dates:
        if int(found[1]) > 12 or int(found[3]) > 12:
            return "dmy" if int(found[1]) > 12 else "mdy"
    for line, found in dates:
        if int(found[1]) != int(found[3]) and found[2] != ".":  # nobody writes the month first with dots
            cause = phrase(
                "the date {!r} can be read day first or month first. Choose the order of dates: dmy or mdy.", found[0]
            )
            raise InvalidFile(cause, file=file, line=line)
    return "dmy"


def _time(file: str, line: int, text: str, order: str) -> datetime:
    if not (found := _WRITTEN.fullmatch(text)):
        time = time_of(Loose(text, file, "time", line))
        is_anchored = re.search(r"(Z|[+-]\d\d(:?\d\d)?)$|^[\d.]{9,}$", text)
        return time if is_anchored else time.replace(tzinfo=None)
    first, _, second, third, before, hour, minute, seconds, after = found.groups()
    date = dict(zip("ymd" if len(first) > 2 else order, map(int, (first, second, third)), strict=True))
    year = date["y"] + 2000 * (date["y"] < 100)
    with suppress(ValueError):
        if 1001 <= year <= 8999:
            hours = _of_24(int(hour or 0), (before or after or "").lower())
            return datetime(year, date["m"], date["d"], hours, int(minute or 0), int(seconds or 0))  # noqa: DTZ001
    raise InvalidFile(phrase("there is no such time as {!r}.", text), file=file, line=line)


def _of_24(hour: int, half: str) -> int:
    if not half or hour > 12 or (half == "中午" and hour >= 11):
        return hour
    is_late = half.startswith(("p", "中午", "下午", "傍晚")) or (half == "晚上" and hour != 12)
    return hour % 12 + 12 * is_late
