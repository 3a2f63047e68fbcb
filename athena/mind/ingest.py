"""Where every message comes in. One transaction stores it, indexes it, and raises a stimulus if it is for her."""

from collections.abc import Sequence
from datetime import datetime, timedelta
from typing import NamedTuple

from django.db.models import F, Value
from django.db.models.functions import Greatest, Least
from django.utils import timezone

from athena.core import sql, table_cache
from athena.core.phrases import phrase
from athena.core.rows import insert
from athena.mind import stimuli, waking_rules
from athena.mind.attention.decision import Decision
from athena.mind.attention.listener import Listener
from athena.mind.commands import dispatch
from athena.mind.commands.order import Order
from athena.mind.consent import confirmation_answers, links
from athena.mind.life import sleep, stop_requests
from athena.mind.models import Attention, Stimulus
from athena.safety import confirmations
from channels_app import account_links, chats, inbox
from channels_app.chat_options import options_in
from channels_app.inbox import Incoming
from channels_app.models import Channel, Message, Person, Role
from memory import amendments
from memory.search import index
from personas.models import Persona

LONGEST_BURST = timedelta(seconds=12)
MINUTE = timedelta(minutes=1)

_STATE = """
SELECT ARRAY(SELECT requester_id FROM safety_confirmation WHERE channel_id = %(channel)s AND state = 'waiting'),
    ARRAY(SELECT person_id FROM mind_stimulus WHERE channel_id = %(channel)s AND turn_id IS NULL AND kind = 'message'),
    ARRAY(SELECT person_id FROM mind_stoprequest WHERE person_id = ANY(%(people)s)),
    EXISTS (SELECT FROM personas_presence WHERE persona_id = %(persona)s AND is_disabled),
    EXISTS (SELECT FROM personas_presence WHERE persona_id = %(persona)s AND asleep_until IS NOT NULL),
    EXISTS (SELECT FROM mind_nap WHERE channel_id = %(channel)s)
"""
_TURNS_CAUSED = """
SELECT DISTINCT person_id, started_at FROM mind_stimulus JOIN mind_turn turn ON turn.id = turn_id
WHERE person_id = ANY(%(people)s)
AND started_at > %(since)s AND due_at > %(since)s - interval '1 hour'
ORDER BY started_at DESC
"""


class _ChatState(NamedTuple):
    """The lists hold ids of people."""

    asked_for_a_yes: list[int]
    in_a_burst: list[int]  # she is about to answer them
    told_her_to_stop: list[int]
    is_disabled: bool
    is_asleep: bool
    is_napping: bool


def receive(persona: Persona, incoming: Incoming) -> tuple[Message | None, bool]:
    """Return the message, and whether it is new. One that was forgotten is None."""
    if incoming.is_an_edit and (channel := chats.find_channel(persona, incoming.channel)):
        amendments.edit(channel, incoming.id, incoming.text)
    return receive_together(persona, [incoming])[0]


@sql.transaction()
@table_cache.in_use()
def receive_together(persona: Persona, batch: Sequence[Incoming]) -> list[tuple[Message | None, bool]]:
    """As `receive`, for messages of one channel, in order. It costs little more than one."""
    arrival = inbox.Arrival(persona, batch)
    channel, senders = arrival.channel, arrival.known_senders.values()
    listener = Listener(channel, batch)
    waker, index_end = _Waker(channel, [each.person_id for each in senders]), index.ask_end(channel)
    stored = arrival.store()
    if messages := [message for message, is_new in stored if message and is_new]:
        orders = {message.pk: order for message in messages if (order := dispatch.order_in(message))}
        if talk := [message for message in messages if message.act != Message.Act.COMMAND]:
            index.add_messages(channel, talk, index_end)
        insert([_take(message, orders.get(message.pk), listener, waker) for message in messages])
    return stored


def _take(message: Message, order: Order | None, listener: Listener, waker: "_Waker") -> Attention:
    if order:
        return Attention(message=message, wake=False, score=0.0, reasons=[dispatch.carry_out(order)])
    return waker.hear(message, waking_rules.for_an_act(message) if message.act else listener.attend(message))


def hear_again(message: Message) -> None:
    """Its sender wants another answer."""
    if message.sender and not (waker := _Waker(message.channel, [message.sender.person_id])).state.get().is_disabled:
        waker.schedule(message, message.sender.person, wake=True)


class _Waker:
    """Turns attention's decisions about one channel's new messages into stimuli."""

    def __init__(self, channel: Channel, people: list[int]) -> None:
        self.channel, self.options, self.prolonged = channel, options_in(channel.persona_id, channel), set[int]()
        place = {"persona": channel.persona_id, "channel": channel.pk}
        self.state = sql.query(_STATE, lambda rows: _ChatState(*rows[0]), people=people, **place)
        self._turns_caused = sql.Pending[sql.Rows](list)
        if self.options.turns_per_minute:
            self._turns_caused = sql.query(_TURNS_CAUSED, list, people=people, since=timezone.now() - MINUTE)

    def hear(self, message: Message, decision: Decision) -> Attention:
        assert message.sender is not None
        person, state = message.sender.person, self.state.get()
        if why := decision.wake and self.channel.why_silent(timezone.now()):
            decision = waking_rules.held_back(decision, why)
        if (first := account_links.redeem_code(message)) and links.ask_both(message, first):
            return Attention(message=message, wake=True, score=1.0, reasons=[phrase("it holds a link code")])
        if person.pk in state.asked_for_a_yes and not message.act and (confirmation := confirmations.hear(message)):
            confirmation_answers.raise_answer(confirmation, message=message)
            return Attention(message=message, wake=True, score=1.0, reasons=[phrase("it answers her question")])
        wake, reasons = decision.wake and not state.is_disabled, list(decision.reasons)
        if decision.wake and state.is_disabled:
            reasons.append(phrase("but she is disabled"))
        elif wake and (state.is_asleep or (state.is_napping and person.role != Role.OWNER)):
            reasons.append(self._in_her_sleep(person, is_a_call=decision.score >= 1))
        if wake and stop_requests.says_stop(message):
            stop_requests.leave_alone(person.pk)
            reasons.append(phrase("they told her to stop writing first"))
        elif wake and not message.act and person.pk in state.told_her_to_stop and person.pk not in state.in_a_burst:
            stop_requests.lift(message, person.pk)
        self.schedule(message, person, wake=wake)
        return Attention(message=message, wake=wake, score=decision.score, reasons=reasons)

    def _in_her_sleep(self, sender: Person, *, is_a_call: bool) -> str:
        """A client that waits for one answer to each message would show her sleep as an error."""
        is_a_second_call = is_a_call and sender.pk in self.state.get().in_a_burst
        is_urgent = (is_a_call and sender.role == Role.OWNER) or self.channel.is_turn_based
        if not (is_urgent or is_a_second_call or sleep.is_roused(self.channel)):
            return phrase("it waits until she wakes")
        sleep.rouse(self.channel)
        return phrase("she is roused for this chat")

    def schedule(self, message: Message, sender: Person, *, wake: bool) -> None:
        """Any further message from someone she is about to answer, addressed or not, is part of their burst."""
        channel, is_in_burst = self.channel, sender.pk in self.state.get().in_a_burst
        pause = timedelta(seconds=0 if channel.is_turn_based else self.options.burst_seconds)
        due_at = timezone.now() + pause
        if is_in_burst and sender.pk not in self.prolonged:
            self.prolonged.add(sender.pk)
            burst = stimuli.waiting(channel.persona_id, channel.pk).filter(person=sender, kind=Stimulus.MESSAGE)
            longest = F("created_at") + max(LONGEST_BURST, pause)
            burst.update(due_at=Greatest(F("due_at"), Least(Value(due_at), longest)))
        if wake:
            self.state.get().in_a_burst.append(sender.pk)
            due_at = max(due_at, self._next_turn_allowed(sender) or due_at)
            stimulus = Stimulus(channel=channel, kind=Stimulus.MESSAGE, message=message, person=sender, due_at=due_at)
            stimuli.raise_stimulus(channel.persona_id, stimulus, enqueues=not is_in_burst)

    def _next_turn_allowed(self, sender: Person) -> datetime | None:
        """Messages over the limit are not dropped: they wait, and one turn answers them together."""
        most, starts = self.options.turns_per_minute, [at for who, at in self._turns_caused.get() if who == sender.pk]
        return starts[most - 1] + MINUTE if 0 < most <= len(starts) else None
