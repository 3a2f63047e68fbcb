"""Firing the timers that she set. A firing is claimed in the transaction that stores its stimulus: only once."""

from contextlib import suppress
from datetime import datetime
from zoneinfo import ZoneInfo

from django.db import transaction
from django.utils import timezone

from athena.mind import clock, stimuli
from athena.mind.models import Stimulus
from memory.models import Timer
from personas.errors import Invalid
from personas.presence import presence_of


def fire_due_timers() -> None:
    now = timezone.now()
    due = Timer.objects.filter(due_at__lte=now).exclude(persona__presence__is_disabled=True)
    for timer in due.exclude(persona__presence__timers_are_paused=True).order_by("due_at"):
        with transaction.atomic():
            if Timer.objects.filter(pk=timer.pk, due_at=timer.due_at).update(due_at=_next(timer, now)):
                _raise(timer)


def _next(timer: Timer, now: datetime) -> datetime | None:
    """From now, so that a schedule which was missed many times over fires once and not once for each."""
    with suppress(Invalid):
        return clock.next_time(timer.repeat, now.astimezone(ZoneInfo(timer.time_zone))) if timer.repeat else None
    return None


def _raise(timer: Timer) -> None:
    channel_id = None if timer.purpose == Timer.Purpose.ACTIVITY else timer.channel_id
    is_silenced = channel_id is not None and presence_of(timer.persona_id).is_muted
    if not is_silenced and not Stimulus.objects.filter(memory=timer, turn=None).exists():
        stimulus = Stimulus(channel_id=channel_id, kind=timer.purpose, memory=timer, role=timer.role)
        stimuli.raise_stimulus(timer.persona_id, stimulus)
