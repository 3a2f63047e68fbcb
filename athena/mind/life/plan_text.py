"""Reading the plan that she writes in the morning. It is plain lines, so that any model can write one."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from datetime import datetime, time, timedelta

MOST_LINES = 16
LONGEST_SLEEP = timedelta(hours=16)
_DAY = timedelta(days=1)
_CLOCK = r"([01]?[0-9]|2[0-4])[:：.]([0-5][0-9])"
_LINE = re.compile(rf"[\W_]*{_CLOCK}(?:\s*(?:[-–—~～至到]|to)+\s*(?:次日)?{_CLOCK})?[*\s:：|–—-]*(.+)")
_MARK = re.compile(r"`?[\[【]\s*(sleep|busy|read|to\s+([^\]】]+?))\s*[\]】]`?", re.I)


@dataclass(frozen=True)
class PlanLine:
    start: datetime
    end: datetime
    text: str
    state: str = "free"  # or busy, read or sleep
    to: str = ""  # the id of whom she means to write to


def read_plan(written: str, now: datetime) -> list[PlanLine]:
    """In the order of time. `now` is local. What is not such a line is passed over."""
    return sorted(list(_lines(written, now))[:MOST_LINES], key=lambda line: line.start)


def _lines(written: str, now: datetime) -> Iterator[PlanLine]:
    for found in filter(None, (_LINE.fullmatch(line.strip()[:400]) for line in written.splitlines())):
        mark = _MARK.search(found[5])
        to, state = (mark[2] or "", "free" if mark[2] else mark[1].lower()) if mark else ("", "free")
        start = datetime.combine(now.date(), time(int(found[1]) % 24, int(found[2])), now.tzinfo)
        end = start.replace(hour=int(found[3]) % 24, minute=int(found[4])) if found[3] else start + timedelta(hours=1)
        end += _DAY * (end <= start)
        # What is over, and a sleep that began long ago, she means for the next time that the clock says so.
        if end <= now or (state == "sleep" and start < now - timedelta(hours=1)):
            start, end = start + _DAY, end + _DAY
        text = " ".join(_MARK.sub(" ", found[5]).split()).strip(":：")
        if (text or state == "sleep") and (state != "sleep" or end - start <= LONGEST_SLEEP):
            yield PlanLine(start, end, text, state, to.strip("\"' "))
