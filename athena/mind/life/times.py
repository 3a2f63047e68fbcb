"""Reading the times that she writes, in a chat's own zone. Functions of plain values."""

import re
from calendar import monthrange
from datetime import UTC, datetime, time, timedelta

from cronsim import CronSim, CronSimError

from athena.core.language import dated, known, speaking, tr, weekday_names
from personas.errors import Invalid

FURTHEST = timedelta(days=3660)
_DAY_AND_TIME = re.compile(r"(\D*?)[,，]?\s*(\d{1,2})[:：](\d\d)(?::\d\d)?")


def read_time(now: datetime, *, at: str | None, in_minutes: float | None) -> datetime:
    """A time of day, with or without a weekday, is its next occurrence, and a time with no zone is in `now`'s."""
    if in_minutes and not at:
        return (now.astimezone(UTC) + timedelta(minutes=in_minutes)).astimezone(now.tzinfo)
    try:
        if found := _DAY_AND_TIME.fullmatch(written := (at or "").strip()):
            today = datetime.combine(now.date(), time(int(found[2]), int(found[3])), now.tzinfo)
            named = [today + timedelta(days=ahead) for ahead in _days_ahead(found[1], now)]
            moment = next((each for each in named if each > now), named[0])
        else:
            moment = datetime.fromisoformat(re.sub(r"^\D+", "", written))  # she is shown dates after their weekday
    except ValueError:
        raise Invalid(tr('Give `in_minutes`, or `at` as "23:50", "Thursday 09:00" or "2026-03-01 08:00".')) from None
    moment = moment if moment.tzinfo else moment.replace(tzinfo=now.tzinfo)
    if not timedelta(0) < moment - now <= FURTHEST:
        raise Invalid(tr("It must be within the next ten years. It is now {}.", dated(now, "%H:%M")), field="at")
    return moment.astimezone(UTC).astimezone(now.tzinfo)  # by way of UTC, a time that the clocks skip becomes real


def _days_ahead(day: str, now: datetime) -> list[int]:
    """The days that a word may mean, the nearest first. Small models cannot count their way to a date."""
    meanings = {"": [0, 1]}
    for language in known():
        with speaking(language):
            meanings |= {tr("today"): [0], tr("tomorrow"): [1], tr("the day after tomorrow"): [2]}
        for width in ("abbreviated", "wide"):
            for number, name in enumerate(weekday_names(language, width)):
                meanings[name.casefold()] = [ahead := (number - now.weekday()) % 7, ahead + 7]
    if day.casefold() not in meanings:
        raise ValueError(day)
    return meanings[day.casefold()]


def as_cron(repeat: str, first: datetime | None) -> str:
    """`daily` and the like repeat the time of `first`."""
    days = {"daily": "* * *", "weekdays": "* * 1-5"}
    if first:
        days |= {
            "weekly": f"* * {first.isoweekday()}",
            "monthly": f"{first.day} * *",
            "yearly": f"{first.day} {first.month} *",
        }
    if first and repeat.lower() in days:
        return f"{first.minute} {first.hour} {days[repeat.lower()]}"
    if len(repeat.split()) != 5:
        raise Invalid(
            tr("Give a five-field cron line, or `at` with daily, weekdays, weekly, monthly or yearly."), field="repeat"
        )
    return repeat


def next_time(cron: str, after: datetime) -> datetime:
    """In `after`'s zone, so that eight o'clock stays eight o'clock when the clocks change.

    A day that a month lacks, such as the 31st or 29 February, becomes that month's last.
    """
    try:
        if late := re.fullmatch(r"(\S+ \S+) (29|30|31) (\S+ \*)", cron.strip()):
            ends = CronSim(f"{late[1]} 28-31 {late[3]}", after)
            return next(each for each in ends if each.day == min(int(late[2]), monthrange(each.year, each.month)[1]))
        return next(CronSim(cron, after))
    except (CronSimError, StopIteration) as error:
        raise Invalid(tr("This schedule never fires. {}", error), field="repeat") from None
