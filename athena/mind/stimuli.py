"""Storing reasons to think, and ringing for a worker."""

from datetime import datetime
from typing import Any

from django.db import transaction
from django.db.models import Q, QuerySet
from django.utils import timezone

from athena.mind.models import Stimulus, Turn
from athena.mind.ringing import ring
from athena.safety import confirmations
from athena.safety.models import Confirmation
from channels_app.models import Channel, Identity, Message
from personas.errors import Conflict
from personas.statements import insert, prepared

RUN_LANE = "athena.mind.tasks.run_lane"


def waiting(persona_id: int, channel_id: int | None) -> QuerySet[Stimulus]:
    return Stimulus.objects.filter(persona=persona_id, channel=channel_id, turn=None)


def able_to_wake_her() -> QuerySet[Stimulus]:
    """Waiting stimuli, less those that must go on waiting because she is asleep or disabled."""
    sleeps_through = Q(persona__presence__asleep_until__isnull=False) & ~Q(kind__in=Stimulus.ALARMS)
    return Stimulus.objects.filter(turn=None).exclude(persona__presence__is_disabled=True).exclude(sleeps_through)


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
        transaction.on_commit(lambda: ring_lane(persona_id, stimulus.channel_id, stimulus.due_at))
    return stimulus


def raise_event(*, persona_id: int, channel: Channel | None, kind: str, text: str, data: Any = None) -> Stimulus:
    """Any word will do as a kind. One that Athena uses itself is marked, so that it cannot pose as the real thing."""
    kind = f"outside:{kind}" if kind in Stimulus.OURS else kind
    return raise_stimulus(persona_id, Stimulus(channel=channel, kind=kind, text=text, data=data))


def raise_answer(confirmation: Confirmation, *, message: Message | None = None) -> None:
    stimulus = Stimulus(
        channel_id=confirmation.channel_id,
        kind=Stimulus.CONFIRMATION,
        confirmation=confirmation,
        message=message,
        person_id=confirmation.requester_id,
    )
    raise_stimulus(confirmation.persona_id, stimulus)


def raise_link(message: Message, linked_from: Identity) -> None:
    """She tells both chats, so that a link never happens behind the back of either."""
    first_chat = Channel.objects.filter(kind=Channel.Kind.PRIVATE, memberships__identity=linked_from).first()
    for channel, other in ((message.channel, linked_from), (first_chat, message.sender)):
        if channel and other:
            stimulus = Stimulus(channel=channel, kind=Stimulus.LINKED, text=str(other), person_id=linked_from.person_id)
            raise_stimulus(channel.persona_id, stimulus)


@transaction.atomic
def decide_as_operator(confirmation: Confirmation, *, approve: bool, operator: str) -> None:
    confirmations.decide(confirmation, approve=approve, operator=operator)
    if not confirmation.tool_calls.filter(turn__is_delegated=True).exists():  # a worker is still waiting for it
        raise_answer(confirmation)


@transaction.atomic
def retry(turn: Turn) -> None:
    if turn.state != Turn.State.FAILED or turn.tool_calls.filter(has_effect=True).exists():
        raise Conflict("Only a failed turn that had no effect can be tried again.")
    if not turn.stimuli.update(turn=None, interruptions=0):
        raise Conflict("This turn was already tried again.")
    transaction.on_commit(lambda: ring_lane(turn.persona_id, turn.channel_id))


def ring_lane(persona_id: int, channel_id: int | None, at: datetime | None = None) -> None:
    delay = (at - timezone.now()).total_seconds() if at else 0
    ring(RUN_LANE, [persona_id, channel_id], countdown=delay if delay > 0 else None)
