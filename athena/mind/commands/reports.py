"""What her owner can ask: how things stand, and why she did or did not answer."""

from django.utils import timezone

from athena.core.phrases import phrase
from athena.llm import budgets, routing
from athena.llm.models import Task
from athena.mind.commands.order import Order
from athena.mind.consent.questions import shown
from athena.mind.life import naps
from athena.mind.models import Attention, Turn
from channels_app.connections.services import state_of
from channels_app.models import FOR_EVER, Channel, Connection, Message
from personas.presence import presence_of


def status(order: Order) -> list[str]:
    """A group is told only what concerns it."""
    channel, persona, presence = order.channel, order.channel.persona, presence_of(order.channel.persona_id)
    if presence.is_disabled:
        lines = [phrase("She is switched off.")]
    elif presence.asleep_until:
        lines = [phrase("She is asleep until {}.", order.local(presence.asleep_until))]
    else:
        lines = [phrase("She is asleep in this chat.") if naps.is_asleep_in(channel) else phrase("She is awake.")]
    if channel.quiet_until == FOR_EVER:
        lines.append(phrase("She is quiet here until /resume."))
    elif channel.quiet_until and channel.quiet_until > timezone.now():
        lines.append(phrase("She is quiet here until {}.", order.local(channel.quiet_until)))
    if not order.is_in_private:
        return [*lines, str(Channel.Dial(channel.dial).label)]
    lines += [phrase("She is muted, so she writes to nobody first.")] * presence.is_muted
    lines.append(
        phrase("Model: {}", channel.endpoint.model if channel.endpoint else routing.describe(Task.REPLY, persona.pk)[1])
    )
    lines.append(phrase("Tokens today: {:,}", budgets.spent_today(persona.pk)[budgets.TOKENS]))
    lines += [
        phrase("{:.0%} of a daily budget is spent.", each.spent / each.limit)
        for each in budgets.budgets_for(persona.pk)
    ]
    for connection in persona.connections.filter(is_enabled=True):
        is_online = state_of(connection)[0] == Connection.State.ONLINE
        lines.append(phrase("{} is online.", connection) if is_online else phrase("{} is not online.", connection))
    return lines


def why(order: Order) -> list[str]:
    """About the message that it quotes, or else the latest. For one of hers, about what she was answering."""
    earlier = order.channel.messages.filter(position__lt=order.message.position).exclude(act=Message.Act.COMMAND)
    subject = order.message.reply_to or earlier.order_by("position").last()
    subject = subject.reply_to if subject and subject.is_hers else subject
    attention = subject and Attention.objects.filter(message=subject).first()
    if not (subject and attention):
        return [phrase("There is no record of a message that woke her, or that she let pass.")]
    who = shown(subject.sender_name[:30]), order.local(subject.time)
    if not attention.wake:
        return [phrase("The message from {} at {} did not wake her:", *who), *attention.reasons]
    turn = Turn.objects.filter(stimuli__message=subject).first()
    return [phrase("The message from {} at {} woke her:", *who), *attention.reasons, _outcome(turn)]


def _outcome(turn: Turn | None) -> str:
    if turn is None or turn.state == Turn.State.RUNNING:
        return phrase("She has not answered it yet.")
    if turn.state != Turn.State.DONE:
        return phrase("Turn {} did not finish. The console says why.", turn.pk)
    if turn.tool_calls.filter(deliveries__isnull=False).exists():
        return phrase("She answered, in turn {}.", turn.pk)
    return phrase("She read it and chose to say nothing, in turn {}.", turn.pk)
