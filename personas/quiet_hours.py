"""A span of each day, written as 23:00-07:00."""

import re
from datetime import datetime, time, timedelta

from athena.core.phrases import phrase

_CLOCK = r"([01]?[0-9]|2[0-4])[:：]([0-5][0-9])"
_SPAN = re.compile(rf"\s*{_CLOCK}\s*[-–~]\s*{_CLOCK}\s*")


def read(written: str) -> tuple[time, time] | None:
    """`none` is how a chat says that it has no quiet hours, since an empty field would inherit them."""
    if written in ("", "none"):
        return None
    if found := _SPAN.fullmatch(written):
        start, end = (time(int(found[at]) % 24, int(found[at + 1])) for at in (1, 3))
        if start != end:
            return start, end
    raise ValueError(phrase("Give two different times, such as 23:00-07:00"))


def end_of(written: str, now: datetime) -> datetime | None:
    """When they end, if `now`, a local time, is within them."""
    if (span := read(written)) is None:
        return None
    (start, end), clock = span, now.time()
    if not (start <= clock < end if start < end else clock >= start or clock < end):
        return None
    return datetime.combine(now.date() + timedelta(days=clock >= end), end, now.tzinfo)
