"""Reading the times that she writes, in a chat's own zone. Functions of plain values."""

import re
from datetime import UTC, datetime, time, timedelta

from cronsim import CronSim, CronSimError

from personas.errors import Invalid

FURTHEST = timedelta(days=3660)
_TIME_OF_DAY = re.compile(r"(\d{1,2})[:：](\d\d)(?::\d\d)?")


def read_time(now: datetime, *, at: str | None, in_minutes: float | None) -> datetime:
    """A bare time of day is its next occurrence, and a time with no zone is in `now`'s."""
    if in_minutes and not at:
        return (now.astimezone(UTC) + timedelta(minutes=in_minutes)).astimezone(now.tzinfo)
    try:
        if found := _TIME_OF_DAY.fullmatch((at or "").strip()):
            moment = datetime.combine(now.date(), time(int(found[1]), int(found[2])), now.tzinfo)
            return moment if moment > now else moment + timedelta(days=1)
        moment = datetime.fromisoformat((at or "").strip())
    except ValueError:
        raise Invalid('Give `in_minutes`, or `at` as "23:50" or "2026-03-01 08:00".') from None
    moment = moment if moment.tzinfo else moment.replace(tzinfo=now.tzinfo)
    if not timedelta(0) < moment - now <= FURTHEST:
        raise Invalid(f"It must be within the next ten years. It is now {now:%Y-%m-%d %H:%M}.", field="at")
    return moment.astimezone(now.tzinfo)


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
            "Give a five-field cron line, or `at` with daily, weekdays, weekly, monthly or yearly.", field="repeat"
        )
    return repeat


def next_time(cron: str, after: datetime) -> datetime:
    """In `after`'s zone, so that eight o'clock stays eight o'clock when the clocks change."""
    try:
        return next(CronSim(cron, after))
    except (CronSimError, StopIteration) as error:
        raise Invalid(f"This schedule never fires. {error}", field="repeat") from None
