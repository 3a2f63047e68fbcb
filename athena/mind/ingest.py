"""Where every message comes in. One transaction stores it, indexes it, and raises a stimulus if it is for her."""

from collections.abc import Sequence
from dataclasses import replace
from datetime import datetime, timedelta
from functools import cached_property

from django.db import transaction
from django.db.models import F, QuerySet, Value
from django.db.models.functions import Greatest, Least
from django.utils import timezone

from athena.core.statements import insert, prepared
from athena.mind import stimuli
from athena.mind.attention.listener import Listener
from athena.mind.consent import confirmation_answers, links
from athena.mind.life import naps, stop_requests
from athena.mind.models import Attention, Stimulus, Turn
from athena.safety import confirmations
from channels_app import account_links, inbox
from channels_app.inbox import Incoming
from channels_app.models import Channel, Identity, Message, Person, Role
from memory.search import index
from personas.config import options_for
from personas.models import Persona
from personas.presence import presence_of

LONGEST_BURST = timedelta(seconds=12)
_MINUTE = timedelta(minutes=1)
_LONGEST_QUEUE = timedelta(hours=1)  # spares reading all that someone has ever asked


@transaction.atomic
def receive(persona: Persona, incoming: Incoming) -> tuple[Message | None, bool]:
    """Return the message, and whether it is new. One that was forgotten is None."""
    return receive_together(persona, [incoming])[0]


def receive_together(persona: Persona, batch: Sequence[Incoming]) -> list[tuple[Message | None, bool]]:
    """As `receive`, for messages of one channel, in order, in the caller's transaction and for little more than one."""
    stored = inbox.store(persona, batch)
    if messages := [message for message, is_new in stored if message and is_new]:
        index.add_messages(messages[0].channel, messages)
        judge = _Hearing(messages[0].channel, messages)
        insert([judge.hear(message, message.sender) for message in messages if message.sender])
    return stored


def hear_again(message: Message) -> None:
    """Its sender wants another answer."""
    if message.sender and not presence_of(message.channel.persona_id).is_disabled:
        _Hearing(message.channel, [message]).schedule(message, message.sender.person, wake=True)


class _Hearing:
    """What messages that were stored together have in common is read once."""

    def __init__(self, channel: Channel, messages: Sequence[Message]) -> None:
        self.channel = channel
        self.listener = Listener(channel, messages)
        self.asked = set(confirmations.people_asked(channel.pk))
        self.in_a_burst = set(_about_to_be_answered(channel.pk))
        self.prolonged: set[int] = set()

    @cached_property
    def is_napping(self) -> bool:
        return naps.is_asleep_in(self.channel)

    def hear(self, message: Message, sender: Identity) -> Attention:
        if (first := account_links.redeem_code(message)) and links.ask_both(message, first):
            return Attention(message=message, wake=True, score=1, reasons=["it holds a link code"])
        if sender.person_id in self.asked and (confirmation := confirmations.hear(message)):
            confirmation_answers.raise_answer(confirmation, message=message)
            return Attention(message=message, wake=True, score=1, reasons=["it answers her question"])
        decision = self.listener.attend(message)
        if decision.wake and (state := presence_of(self.channel.persona_id)).is_disabled:
            decision = replace(decision, wake=False, reasons=[*decision.reasons, "but she is disabled"])
        elif decision.wake and (state.is_asleep or (self.is_napping and sender.person.role != Role.OWNER)):
            decision = replace(decision, reasons=[*decision.reasons, "it waits until she wakes"])
        if decision.wake and stop_requests.hear(
            message, sender.person_id, is_in_a_burst=sender.person_id in self.in_a_burst
        ):
            decision = replace(decision, reasons=[*decision.reasons, "they told her to stop writing first"])
        self.schedule(message, sender.person, wake=decision.wake)
        return Attention(message=message, wake=decision.wake, score=decision.score, reasons=decision.reasons)

    def schedule(self, message: Message, sender: Person, *, wake: bool) -> None:
        """Any further message from someone she is about to answer, addressed or not, is part of their burst."""
        channel, is_in_burst = self.channel, sender.pk in self.in_a_burst
        prolongs = is_in_burst and sender.pk not in self.prolonged
        if not (wake or prolongs):
            return
        options = options_for(channel.persona_id)
        pause = timedelta(seconds=0 if channel.is_turn_based else options.burst_seconds)
        due_at = timezone.now() + pause
        if prolongs:
            self.prolonged.add(sender.pk)
            burst = stimuli.waiting(channel.persona_id, channel.pk).filter(person=sender, kind=Stimulus.MESSAGE)
            longest = F("created_at") + max(LONGEST_BURST, pause)
            burst.update(due_at=Greatest(F("due_at"), Least(Value(due_at), longest)))
        if wake:
            self.in_a_burst.add(sender.pk)
            due_at = max(due_at, _next_turn_allowed(sender, options.turns_per_minute))
            stimulus = Stimulus(channel=channel, kind=Stimulus.MESSAGE, message=message, person=sender, due_at=due_at)
            stimuli.raise_stimulus(channel.persona_id, stimulus, rings=not is_in_burst)


@prepared
def _about_to_be_answered(channel_id: int) -> QuerySet[Stimulus, int | None]:
    waiting = Stimulus.objects.filter(channel=channel_id, turn=None, kind=Stimulus.MESSAGE)
    return waiting.order_by().values_list("person", flat=True)


def _next_turn_allowed(sender: Person, turns_per_minute: int) -> datetime:
    """Messages over the limit are not dropped: they wait, and one turn answers them together."""
    now = timezone.now()
    if not turns_per_minute:
        return now
    starts = _turns_caused(sender.pk, now - _MINUTE, now - _LONGEST_QUEUE)
    return starts[turns_per_minute - 1] + _MINUTE if len(starts) >= turns_per_minute else now


@prepared
def _turns_caused(person_id: int, since: datetime, due_since: datetime) -> QuerySet[Turn, datetime]:
    turns = Turn.objects.filter(stimuli__person=person_id, stimuli__due_at__gt=due_since, started_at__gt=since)
    return turns.order_by("-started_at").values_list("started_at", flat=True).distinct()
