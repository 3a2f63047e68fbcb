"""A turn takes its lane's waiting stimuli: when it begins, and again if the talk moves on while she thinks."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager

from django.db import transaction
from django.db.models import QuerySet

from athena.mind import stimuli
from athena.mind.leases import Held
from athena.mind.models import Stimulus, Turn
from channels_app import events
from channels_app.models import Channel, Role
from memory.guard import hold_off_forgetting
from personas.models import Persona

SLOW_SECONDS = 1
MESSAGES_THAT_MOVE_THE_TALK = 2


def begin(lease: Held, persona_id: int, channel_id: int | None) -> tuple[Turn, list[Stimulus]]:
    with _holding(lease, persona_id, channel_id) as channel:
        turn = Turn(persona=Persona.objects.get(pk=persona_id), channel=channel)
        if channel:
            channel.persona = turn.persona
        # Roused by a timer, she sees the messages that waited here too, and must not be asked about them again.
        taken = _take(turn, channel, stimuli.waiting(persona_id, channel_id), [])
        events.record(events.Kind.TURN, persona_id, turn.pk)
        return turn, taken


def has_moved_on(turn: Turn, *, seconds_thinking: float) -> bool:
    """A new call to her from the same person would cost a model call anyway. Other talk counts only if she was slow."""
    if turn.channel is None:
        return False
    newer = turn.channel.messages.filter(position__gt=turn.position, sender__is_bot=False)
    arrivals = list(newer.values_list("sender__person", "attention__wake"))
    theirs = [wakes for person, wakes in arrivals if person == turn.requester_id]
    return any(theirs) or (
        seconds_thinking >= SLOW_SECONDS and (bool(theirs) or len(arrivals) >= MESSAGES_THAT_MOVE_THE_TALK)
    )


def catch_up(lease: Held, turn: Turn, taken: Sequence[Stimulus]) -> list[Stimulus]:
    with _holding(lease, turn.persona_id, turn.channel_id) as channel:
        return _take(
            turn, channel, stimuli.waiting(turn.persona_id, turn.channel_id).filter(kind=Stimulus.MESSAGE), taken
        )


@contextmanager
def _holding(lease: Held, persona_id: int, channel_id: int | None) -> Iterator[Channel | None]:
    with transaction.atomic():
        hold_off_forgetting(persona_id)  # a forgetting that starts after this will find our lease
        with lease.fence():
            # Under the channel's lock, the messages that she sees are exactly those whose stimuli she takes.
            yield Channel.objects.select_for_update(no_key=True).get(pk=channel_id) if channel_id else None


def _take(
    turn: Turn, channel: Channel | None, waiting: QuerySet[Stimulus], earlier: Sequence[Stimulus]
) -> list[Stimulus]:
    """The turn has the lowest role among those who woke it, and the latest of them is who may confirm."""
    new = list(waiting.select_related("person", "message__sender", "confirmation", "memory"))
    taken = [*earlier, *new]
    senders = [stimulus.person for stimulus in reversed(taken) if stimulus.person]
    turn.requester = min(senders, key=lambda person: Role(person.role).rank, default=None)
    roles = [*(person.role for person in senders), *(stimulus.role for stimulus in taken if stimulus.role)]
    turn.role = min(roles, key=lambda role: Role(role).rank, default="")
    turn.position = channel.last_position if channel else 0
    turn.is_prompted = any(stimulus.kind in Stimulus.PROMPTS for stimulus in taken)
    turn.save()
    Stimulus.objects.filter(pk__in=[stimulus.pk for stimulus in new]).update(turn=turn)
    return taken
