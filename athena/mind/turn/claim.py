"""A turn takes its lane's waiting stimuli: when it begins, and again if the talk moves on while she thinks."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager

from django.db.models import F, QuerySet

from athena.core.statements import insert, prepared, run
from athena.llm.budgets import Payer
from athena.mind import stimuli
from athena.mind.leases import Held
from athena.mind.models import Stimulus, Turn
from channels_app import events
from channels_app.models import Channel, Message, Role
from memory.locks import hold_off_forgetting
from personas.models import Persona

SLOW_SECONDS = 1
MESSAGES_THAT_MOVE_THE_TALK = 2
_ARRIVALS_READ = 1000  # with no bound, the planner expects a third of the channel
_ASSIGN = "UPDATE mind_stimulus SET turn_id = $1::bigint WHERE id = ANY($2::bigint[])"


def begin(lease: Held, persona_id: int, channel_id: int | None) -> tuple[Turn, list[Stimulus]]:
    with _holding(lease, persona_id, channel_id) as channel:
        turn = Turn(persona=channel.persona if channel else Persona.objects.get(pk=persona_id), channel=channel)
        # Roused by a timer, she sees the messages that waited here too, and must not be asked about them again.
        taken = _take(turn, channel, _waiting(persona_id, channel_id), [])
        events.record(events.Kind.TURN, persona_id, turn.pk)
        return turn, taken


def has_moved_on(turn: Turn, *, seconds_thinking: float) -> bool:
    """A new call to her from the same person would cost a model call anyway. Other talk counts only if she was slow."""
    if turn.channel is None:
        return False
    arrivals = _arrivals(turn.channel.pk, turn.position, turn.position + _ARRIVALS_READ)
    theirs = [wakes for person, wakes in arrivals if person == turn.requester_id]
    return any(theirs) or (
        seconds_thinking >= SLOW_SECONDS and (bool(theirs) or len(arrivals) >= MESSAGES_THAT_MOVE_THE_TALK)
    )


def catch_up(lease: Held, turn: Turn, taken: Sequence[Stimulus]) -> list[Stimulus]:
    with _holding(lease, turn.persona_id, turn.channel_id) as channel:
        waiting = _waiting(turn.persona_id, turn.channel_id)
        return _take(turn, channel, [each for each in waiting if each.kind == Stimulus.MESSAGE], taken)


def payers_among(taken: Sequence[Stimulus]) -> list[Payer]:
    """The highest role first, so that a guest who has used their share cannot keep an owner from an answer."""
    payers = [
        Payer(each.person.pk, each.person.role) if each.person else Payer(each.asker_id, each.role)
        for each in reversed(taken)
    ]
    return sorted(payers, key=lambda payer: -Role(payer.role).rank if payer.role else 0)


@contextmanager
def _holding(lease: Held, persona_id: int, channel_id: int | None) -> Iterator[Channel | None]:
    # A forgetting that starts after this will find our lease.
    with lease.fence(first_of_all=lambda: hold_off_forgetting(persona_id)):
        # Under the channel's lock, the messages that she sees are exactly those whose stimuli she takes.
        yield _locked(channel_id)[0] if channel_id else None


def _take(turn: Turn, channel: Channel | None, new: list[Stimulus], earlier: Sequence[Stimulus]) -> list[Stimulus]:
    """The turn has the lowest role among those who woke it, and the latest of them is who may confirm."""
    taken = [*earlier, *new]
    senders = [stimulus.person for stimulus in reversed(taken) if stimulus.person]
    turn.requester = min(senders, key=lambda person: Role(person.role).rank, default=None)
    roles = [*(person.role for person in senders), *(stimulus.role for stimulus in taken if stimulus.role)]
    turn.role = min(roles, key=lambda role: Role(role).rank, default="")
    turn.position = channel.last_position if channel else 0
    turn.is_prompted = any(stimulus.kind in Stimulus.PROMPTS for stimulus in taken)
    turn.save() if turn.pk else insert([turn])
    run(_ASSIGN, turn.pk, [stimulus.pk for stimulus in new])
    return taken


@prepared
def _locked(channel_id: int) -> QuerySet[Channel]:
    return Channel.objects.select_related("persona").select_for_update(no_key=True, of=["self"]).filter(pk=channel_id)


@prepared
def _waiting(persona_id: int, channel_id: int | None) -> QuerySet[Stimulus]:
    related = ("person", "message__sender", "message__attention", "confirmation", "memory")
    return stimuli.waiting(persona_id, channel_id).select_related(*related)


@prepared
def _arrivals(channel_id: int, position: int, upto: int) -> QuerySet[Message, tuple[int | None, bool | None]]:
    newer = Message.objects.filter(channel=channel_id, position__gt=position, position__lte=upto, sender__is_bot=False)
    return newer.values_list("sender__person", "attention__wake")


@prepared
def answered_by(turn_id: int, channel_id: int) -> QuerySet[Message]:
    """The messages that woke her, the latest first."""
    return Message.objects.filter(stimuli__turn=turn_id, channel=channel_id).order_by(-F("position"))
