"""Held calls. Every change of state is a conditional update, so a confirmation works once."""

from datetime import timedelta
from typing import Any

from django.db.models import QuerySet
from django.utils import timezone

from athena.core.phrases import phrase
from athena.safety.answers import plain_answer
from athena.safety.models import Confirmation
from channels_app import events
from channels_app.models import Channel, Delivery, Message, Person
from personas.errors import Conflict

State = Confirmation.State


def waiting() -> QuerySet[Confirmation]:
    return Confirmation.objects.filter(state=State.WAITING, expires_at__gt=timezone.now())


def hold(
    *,
    persona_id: int,
    channel: Channel | None,
    requester: Person | None,
    tool: str,
    arguments: dict[str, Any],
    line: str,
    seconds: int,
) -> Confirmation:
    if requester:
        earlier = Confirmation.objects.filter(channel=channel, requester=requester, state=State.WAITING)
        earlier.update(state=State.LAPSED, decided_by=phrase("a newer call"))
    confirmation = Confirmation.objects.create(
        persona_id=persona_id,
        channel=channel,
        requester=requester,
        tool=tool,
        arguments=arguments,
        line=line,
        expires_at=timezone.now() + timedelta(seconds=seconds),
    )
    events.record(events.Kind.CONFIRMATION, persona_id, confirmation.pk)
    return confirmation


def note_question(confirmation: Confirmation, question: Delivery) -> None:
    Confirmation.objects.filter(pk=confirmation.pk, question=None).update(question=question)
    confirmation.question = question


def hear(message: Message) -> Confirmation | None:
    """Settle the sender's held call by their first message after her question arrived. Return it on a yes or a no."""
    if message.sender is None:
        return None
    asked = waiting().filter(
        channel=message.channel, requester=message.sender.person_id, question__state=Delivery.State.DELIVERED
    )
    confirmation = asked.first()
    if confirmation is None:
        return None
    answer = plain_answer(message.text, her_names=message.channel.persona.names, mentions_her=message.mentions_persona)
    if message.reply_to and message.reply_to.sender_id not in (None, message.sender_id):
        answer = None  # a yes to somebody else
    state = {"yes": State.CONFIRMED, "no": State.DECLINED, None: State.LAPSED}[answer]
    return confirmation if _settle(confirmation, state, by=str(message.sender)) and answer else None


def decide(confirmation: Confirmation, *, approve: bool, operator: str) -> None:
    if not _settle(confirmation, State.CONFIRMED if approve else State.DECLINED, by=phrase("operator {}", operator)):
        raise Conflict(phrase("This call is no longer waiting: it was answered, replaced or has expired."))


def use(confirmation: Confirmation) -> bool:
    return bool(Confirmation.objects.filter(pk=confirmation.pk, state=State.CONFIRMED).update(state=State.USED))


def expire() -> None:
    Confirmation.objects.filter(state=State.WAITING, expires_at__lte=timezone.now()).update(state=State.EXPIRED)


def _settle(confirmation: Confirmation, state: str, *, by: str) -> bool:
    settled = bool(waiting().filter(pk=confirmation.pk).update(state=state, decided_by=by))
    if settled:
        confirmation.state, confirmation.decided_by = state, by
        events.record(events.Kind.CONFIRMATION, confirmation.persona_id, confirmation.pk)
    return settled
