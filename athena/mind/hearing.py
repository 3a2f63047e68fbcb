"""From a stored message to a stimulus, inside the message's own transaction."""

from dataclasses import replace
from datetime import datetime, timedelta
from typing import Any

from django.db.models import F, Value
from django.db.models.functions import Greatest, Least
from django.utils import timezone

from athena.mind import listening, stimuli
from athena.mind.models import Attention, Stimulus, Turn
from athena.safety import confirmations
from channels_app import linking
from channels_app.models import Message, Person
from personas.config import options_for
from personas.presence import presence_of

LONGEST_BURST = timedelta(seconds=12)
_MINUTE = timedelta(minutes=1)


def on_message_stored(message: Message, **_: Any) -> None:
    if message.sender:
        hear(message, message.sender.person)


def hear(message: Message, sender: Person) -> None:
    if linked_from := linking.redeem_code(message):
        Attention.objects.create(message=message, wake=True, score=1, reasons=["it holds a link code"])
        stimuli.raise_link(message, linked_from)
        return
    if confirmation := confirmations.hear(message):
        Attention.objects.create(message=message, wake=True, score=1, reasons=["it answers her question"])
        stimuli.raise_answer(confirmation, message=message)
        return
    decision = listening.attend(message)
    if decision.wake and (state := presence_of(message.channel.persona_id)).is_disabled:
        decision = replace(decision, wake=False, reasons=[*decision.reasons, "but she is disabled"])
    elif decision.wake and state.is_asleep:
        decision = replace(decision, reasons=[*decision.reasons, "it waits until she wakes"])
    Attention.objects.create(message=message, wake=decision.wake, score=decision.score, reasons=decision.reasons)
    _schedule(message, sender, wake=decision.wake)


def hear_again(message: Message) -> None:
    """Its sender wants another answer."""
    if message.sender and not presence_of(message.channel.persona_id).is_disabled:
        _schedule(message, message.sender.person, wake=True)


def _schedule(message: Message, sender: Person, *, wake: bool) -> None:
    """Any further message from someone she is about to answer, addressed or not, is part of their burst."""
    channel = message.channel
    burst = stimuli.waiting(channel.persona_id, channel.pk).filter(person=sender, kind=Stimulus.MESSAGE)
    is_in_burst = burst.exists()
    if not (wake or is_in_burst):
        return
    options = options_for(channel.persona_id)
    pause = timedelta(seconds=0 if channel.is_turn_based else options.burst_seconds)
    due_at = timezone.now() + pause
    if is_in_burst:
        burst.update(due_at=Greatest(F("due_at"), Least(Value(due_at), F("created_at") + max(LONGEST_BURST, pause))))
    if wake:
        due_at = max(due_at, _next_turn_allowed(sender, options.turns_per_minute))
        stimulus = Stimulus(channel=channel, kind=Stimulus.MESSAGE, message=message, person=sender, due_at=due_at)
        stimuli.raise_stimulus(channel.persona_id, stimulus, rings=not is_in_burst)


def _next_turn_allowed(sender: Person, turns_per_minute: int) -> datetime:
    """Messages over the limit are not dropped: they wait, and one turn answers them together."""
    now = timezone.now()
    if not turns_per_minute:
        return now
    turns = Turn.objects.filter(stimuli__person=sender, started_at__gt=now - _MINUTE).order_by("-started_at")
    starts = list(turns.values_list("started_at", flat=True).distinct())
    return starts[turns_per_minute - 1] + _MINUTE if len(starts) >= turns_per_minute else now
