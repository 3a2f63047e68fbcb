"""Becoming her owner, and what an owner can then approve: new chats and held calls."""

import re

from django.db.models import QuerySet

from athena.core.phrases import phrase
from athena.mind.commands.order import Order
from athena.mind.consent import confirmation_answers, forget_me, links, questions
from athena.mind.consent.addresses import without_loading_pictures
from athena.mind.consent.questions import shown
from athena.safety import confirmations
from athena.safety.models import Confirmation
from channels_app import claims, events, people
from channels_app.connections import admissions
from channels_app.models import Admission, Channel, Role

LISTED = 10
_WHICH = re.compile(r"(?:(chat|聊天)|call|调用)\s*([0-9]{1,18})", re.I)


def claim(order: Order) -> list[str]:
    """It approves this chat, and the private chat in which she will tell them what needs them."""
    channel, sender = order.channel, order.sender
    if not claims.redeem(channel.persona_id, order.message.text):
        return [phrase("That code is wrong, used or too old. The console gives a new one, under Platforms.")]
    sender.person = people.set_role(persona=channel.persona, key=sender.key, role=Role.OWNER)[0]
    chats = {Channel.Kind.PRIVATE.value: (sender.external_id, order.message.sender_name)}
    chats.setdefault(channel.kind, (channel.external_id, channel.name))
    for connection in channel.persona.connections.filter(platform=channel.platform):
        for kind, (subject, name) in chats.items():
            admissions.decide(connection, kind=kind, subject=subject, name=name, state=Admission.State.APPROVED)
        events.record(events.Kind.CONNECTION, channel.persona_id, connection.pk)
    return [phrase("You are now my owner, and I hear this chat. /help lists what you can do.")]


def waiting_chats(persona_id: int) -> QuerySet[Admission]:
    return Admission.objects.filter(connection__persona=persona_id, state=Admission.State.WAITING).order_by("-pk")


def held_calls(persona_id: int) -> QuerySet[Confirmation]:
    """Not the questions that only the person themselves can answer."""
    return confirmations.waiting().filter(persona=persona_id).exclude(tool__in=[links.LINK, forget_me.FORGET_ME])


def decide(order: Order) -> list[str]:
    """/approve and /deny. With no number they list what waits."""
    persona_id, approves = order.channel.persona_id, order.command.name == "approve"
    if (found := _WHICH.fullmatch(order.command.argument)) is None:
        return _listing(persona_id)
    if found[1] and (chat := waiting_chats(persona_id).filter(pk=found[2]).first()):
        state = Admission.State.APPROVED if approves else Admission.State.BLOCKED
        admissions.decide(chat.connection, kind=chat.kind, subject=chat.subject, state=state)
        events.record(events.Kind.CONNECTION, persona_id, chat.connection_id)
        return [phrase("She hears them from now on.") if approves else phrase("She does not hear them.")]
    if not found[1] and (held := held_calls(persona_id).filter(pk=found[2]).select_for_update().first()):
        if approves and _is_too_long(held):
            return [_call_line(held)]
        confirmation_answers.decide_as_operator(held, approve=approves, operator=str(order.sender))
        return [_call_line(held), phrase("It will run.") if approves else phrase("It will not run.")]
    return [phrase("Nothing waits under that number. /approve lists what does.")]


def _listing(persona_id: int) -> list[str]:
    lines = [*map(_chat_line, waiting_chats(persona_id)[:LISTED]), *map(_call_line, held_calls(persona_id)[:LISTED])]
    how = phrase("Answer as in /approve chat 3, /approve call 5 or /deny chat 3.")
    return [*lines, how] if lines else [phrase("Nothing waits for approval.")]


def _chat_line(chat: Admission) -> str:
    named = chat.pk, shown(chat.name[:60]), shown(f"{chat.connection}:{chat.subject}")
    is_group = chat.kind == Channel.Kind.GROUP
    return phrase("chat {}: the group {}, {}", *named) if is_group else phrase("chat {}: the person {}, {}", *named)


def _call_line(held: Confirmation) -> str:
    if _is_too_long(held):
        return phrase("call {}: {}, which is too long to check here. Use the console.", held.pk, held.tool)
    return phrase("call {}: {} with {}", held.pk, held.tool, without_loading_pictures(shown(held.arguments)))


def _is_too_long(held: Confirmation) -> bool:
    return len(shown(held.arguments)) > questions.LONGEST
