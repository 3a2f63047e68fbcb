"""Storing reasons to think, and ringing for a worker."""

from datetime import datetime
from typing import Any

from django.db import transaction
from django.db.models import Q, QuerySet
from django.utils import timezone

from athena.core.queue import enqueue
from athena.core.statements import insert, prepared
from athena.mind.models import Stimulus
from channels_app.models import Channel, Role

RUN_LANE = "athena.mind.tasks.run_lane"


def waiting(persona_id: int, channel_id: int | None) -> QuerySet[Stimulus]:
    return Stimulus.objects.filter(persona=persona_id, channel=channel_id, turn=None)


def able_to_wake_her() -> QuerySet[Stimulus]:
    """Waiting stimuli, less those that must go on waiting because she is asleep or disabled."""
    naps = Q(channel__nap__isnull=False) & ~Q(person__role=Role.OWNER)
    sleeps_through = (Q(persona__presence__asleep_until__isnull=False) | naps) & ~Q(kind__in=Stimulus.ALARMS)
    return Stimulus.objects.filter(turn=None).exclude(persona__presence__is_disabled=True).exclude(sleeps_through)


def is_slept_through(stimulus: Stimulus) -> bool:
    """Whether it still waits, and will until she is woken or switched on."""
    waits = Stimulus.objects.filter(pk=stimulus.pk, turn=None)
    return waits.exclude(pk__in=able_to_wake_her().filter(pk=stimulus.pk)).exists()


def next_due(persona_id: int, channel_id: int | None) -> datetime | None:
    return min(_due_times(persona_id, channel_id), default=None)


@prepared
def _due_times(persona_id: int, channel_id: int | None) -> QuerySet[Stimulus, datetime]:
    return able_to_wake_her().filter(persona=persona_id, channel=channel_id).order_by().values_list("due_at", flat=True)


def raise_stimulus(persona_id: int, stimulus: Stimulus, *, rings: bool = True) -> Stimulus:
    stimulus.persona_id = persona_id
    stimulus.due_at = stimulus.due_at or timezone.now()
    insert([stimulus])
    if rings:
        transaction.on_commit(lambda: enqueue_lane(persona_id, stimulus.channel_id, stimulus.due_at))
    return stimulus


def raise_event(*, persona_id: int, channel: Channel | None, kind: str, text: str, data: Any = None) -> Stimulus:
    """Any word will do as a kind. One that Athena uses itself is marked, so that it cannot pose as the real thing."""
    kind = f"outside:{kind}" if kind in Stimulus.OURS else kind
    return raise_stimulus(persona_id, Stimulus(channel=channel, kind=kind, text=text, data=data))


def enqueue_lane(persona_id: int, channel_id: int | None, at: datetime | None = None) -> None:
    delay = (at - timezone.now()).total_seconds() if at else 0
    enqueue(RUN_LANE, [persona_id, channel_id], countdown=delay if delay > 0 else None)
