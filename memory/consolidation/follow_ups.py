"""Dated notes: what she means to ask about, or has promised. Each is a timer in the chat where it came up."""

import calendar
from datetime import date, datetime, time, timedelta, tzinfo

from django.db.models import Q
from django.utils import timezone

from athena.core.language import tr
from channels_app.models import Channel, Role
from memory.consolidation.proposal import NewFollowUp
from memory.models import Timer
from memory.search.terms import telling_terms
from personas.config import options_for
from personas.errors import Conflict

AFTER_THE_DAY, ON_A_BIRTHDAY = time(18, 30), time(9, 30)  # when she gives no time
STILL_WORTH_IT = timedelta(days=1)


def as_timer(wish: NewFollowUp, channel: Channel | None, person_id: int | None, zone: tzinfo) -> Timer | None:
    """None if its day is long past, as in imported history, or if she has noted it already."""
    now, clock = timezone.now(), wish.at or (ON_A_BIRTHDAY if wish.yearly else AFTER_THE_DAY)
    days = [_in_year(wish.on, now.year + ahead) for ahead in (-1, 0, 1)] if wish.yearly else [wish.on]
    moments = (datetime.combine(day, clock, zone) for day in days if abs(day.year - now.year) <= 10)
    due_at = next((each for each in moments if each > now - STILL_WORTH_IT), None)
    if channel is None or due_at is None or not (options := options_for(channel.persona_id)).daily_life:
        return None
    repeat = f"{clock.minute} {clock.hour} {wish.on.day} {wish.on.month} *" if wish.yearly else ""
    here = Timer.objects.filter(channel=channel, due_at__isnull=False)
    same_day = Q(repeat__endswith=f" {wish.on.day} {wish.on.month} *") if repeat else Q(repeat="", due_at=due_at)
    noted = here.filter(same_day, purpose=Timer.Purpose.FOLLOW_UP, person=person_id).values_list("text", flat=True)
    # Two notes for one moment wake her once, so another wording of the same note does no harm.
    if not wish.replaces and any(wish.yearly or telling_terms(wish.note) <= telling_terms(each) for each in noted):
        return None
    if not wish.replaces and here.count() >= options.timer_capacity:
        raise Conflict(
            tr(
                "You have {} of these here, which is all that there is room for. Drop one first.",
                options.timer_capacity,
            )
        )
    # Nobody asked for it, so it has a guest's rights, whoever spoke.
    timer = Timer(text=wish.note, purpose=Timer.Purpose.FOLLOW_UP, role=Role.GUEST, time_zone=str(zone))
    timer.due_at, timer.repeat, timer.person_id, timer.asker_id = due_at, repeat, person_id, person_id
    return timer


def _in_year(day: date, year: int) -> date:
    return date(year, day.month, min(day.day, calendar.monthrange(year, day.month)[1]))
