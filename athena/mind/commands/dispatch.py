"""Deciding whether a message is a command for her, and carrying it out if its sender may give it."""

from collections.abc import Callable
from datetime import timedelta
from typing import NamedTuple

from django.utils import timezone

from athena.core.phrases import phrase
from athena.core.rows import update
from athena.mind import notices
from athena.mind.commands import approvals, grammar, reports, this_chat
from athena.mind.commands.order import Order
from athena.mind.consent import forget_me, questions
from athena.mind.life import controls
from channels_app import claims
from channels_app.models import Channel, Message
from personas.config import options_for
from personas.presence import presence_of


class Entry(NamedTuple):
    run: Callable[[Order], list[str]]  # returns the lines of the answer
    why_not: Callable[[Order], str]  # empty if the sender may give it there
    help: str = ""


def _anyone(order: Order) -> str:
    return ""


def _who_runs_the_chat(order: Order) -> str:
    return "" if order.is_from_who_runs_the_chat else phrase("Only this group's admins and my owner can do that.")


def _who_runs_a_group(order: Order) -> str:
    return phrase("That is for groups.") if order.is_in_private else _who_runs_the_chat(order)


def _her_owner(order: Order) -> str:
    return "" if order.is_from_her_owner else phrase("Only my owner can do that.")


def _her_owner_in_private(order: Order) -> str:
    return _her_owner(order) or ("" if order.is_in_private else phrase("Send me that in private."))


def _help(order: Order) -> list[str]:
    lines = [each.help for each in COMMANDS.values() if each.help and not each.why_not(order)]
    return lines if order.is_in_private else [*lines, phrase("In a group, @ me with the command.")]


def _wake(order: Order) -> list[str]:
    controls.wake(order.channel.persona_id)
    return [phrase("She is awake.")]


def _forget_me(order: Order) -> list[str]:
    forget_me.ask(order.message, _language(order))
    return []


COMMANDS = {
    "help": Entry(_help, _anyone, phrase("/help: list what you can do here")),
    "quiet": Entry(this_chat.quiet, _who_runs_the_chat, phrase("/quiet [time]: I say nothing here, as in /quiet 30m")),
    "resume": Entry(this_chat.resume, _who_runs_the_chat, phrase("/resume: I speak here again")),
    "dial": Entry(this_chat.dial, _who_runs_a_group, phrase("/dial: how readily I speak here")),
    "forgetme": Entry(_forget_me, _anyone, phrase("/forgetme: I forget you and all that you have said")),
    "status": Entry(reports.status, _her_owner, phrase("/status: how things stand")),
    "why": Entry(reports.why, _her_owner, phrase("/why: why I did or did not answer the latest or the quoted message")),
    "wake": Entry(_wake, _her_owner, phrase("/wake: end my sleep")),
    "approve": Entry(approvals.decide, _her_owner_in_private, phrase("/approve, /deny: new chats and held calls")),
    "deny": Entry(approvals.decide, _her_owner_in_private),
    "claim": Entry(approvals.claim, _anyone),
}


def order_in(message: Message) -> Order | None:
    """One that is for her is marked, which keeps it from every prompt and from her memory."""
    if message.act or message.sender is None:
        return None
    command = grammar.read(message.text, message.channel.persona.names, mentions_her=message.mentions_persona)
    order = Order(command, message, message.sender) if command else None
    if order and _is_for_her(order):
        update(message, act=Message.Act.COMMAND)
    return order


def carry_out(order: Order) -> str:
    """Returns the reason for attention's record."""
    if order.message.act != Message.Act.COMMAND:
        return phrase("it is a command, and is not addressed to her")
    if order.sender.is_bot or _is_one_too_many(order):
        return phrase("it is a command from a bot, or one too many in a minute")
    is_hers_to_ignore = not order.is_from_her_owner and order.command.name not in ("claim", "forgetme")
    if is_hers_to_ignore and presence_of(order.channel.persona_id).is_disabled:
        return phrase("it is a command, but she is disabled")
    entry = COMMANDS[order.command.name]
    with notices.written_in(_language(order)):
        if lines := [refusal] if (refusal := entry.why_not(order)) else entry.run(order):
            notices.send(order.channel, lines, answers=order.message)
    return phrase("it is the command /{}", order.command.name)


def _is_for_her(order: Order) -> bool:
    """Her claim code addresses her by itself. Otherwise whoever read it in the group could use it first."""
    message = order.message
    is_addressed = (
        message.mentions_persona or order.command.is_by_her_name or (message.reply_to and message.reply_to.is_hers)
    )
    if order.channel.kind == Channel.Kind.PRIVATE or is_addressed:
        return True
    return order.command.name == "claim" and claims.holds_the_code(order.channel.persona_id, message.text)


def _is_one_too_many(order: Order) -> bool:
    most = options_for(order.channel.persona_id).turns_per_minute
    theirs = order.sender.messages.filter(act=Message.Act.COMMAND, channel=order.channel)
    theirs = theirs.filter(position__gt=order.channel.last_position - 50 * most)
    return bool(most) and theirs.filter(received_at__gt=timezone.now() - timedelta(minutes=1)).count() > most


def _language(order: Order) -> str:
    return "zh" if order.command.is_in_chinese else questions.language_of(order.channel, order.sender.person)
