"""Firing the timers that she set. A firing is claimed in the transaction that stores its stimulus: only once."""

from contextlib import suppress
from datetime import datetime
from zoneinfo import ZoneInfo

from django.db import transaction
from django.utils import timezone

from athena.mind import stimuli
from athena.mind.life import stop_requests, times
from athena.mind.models import Stimulus
from channels_app.models import Role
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
        return times.next_time(timer.repeat, now.astimezone(ZoneInfo(timer.time_zone))) if timer.repeat else None
    return None


def _raise(timer: Timer) -> None:
    channel = None if timer.purpose == Timer.Purpose.ACTIVITY else timer.channel
    if channel and (presence_of(timer.persona_id).is_muted or stop_requests.is_unwanted_in(channel)):
        return
    # A schedule that came round again during an outage is still told once.
    Stimulus.objects.filter(memory=timer, turn__retry_at__isnull=False).delete()
    if not Stimulus.objects.filter(memory=timer, turn=None).exists():
        stimulus = Stimulus(channel=channel, kind=timer.purpose, memory=timer, role=timer.role, asker=timer.asker)
        if timer.asker and timer.role:  # they may have been demoted since
            stimulus.role = min(timer.role, timer.asker.role, key=lambda role: Role(role).rank)
        stimuli.raise_stimulus(timer.persona_id, stimulus)
