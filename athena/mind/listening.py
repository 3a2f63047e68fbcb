"""Attention for a live message: reading the channel's last lines, and the guards that come before the model."""

from dataclasses import replace

from athena.mind.attention.deciding import Decision, decide_for
from athena.mind.attention.features import WINDOW
from athena.mind.attention.lines import Line
from athena.mind.models import Turn
from channels_app.models import Channel, Message
from memory.search.terms import folded

HER = "her"
TURNS_WITH_BOTS = 4


def attend(message: Message) -> Decision:
    channel = message.channel
    if channel.kind == Channel.Kind.PRIVATE:
        decision = Decision(True, 1.0, ["private chat"])
    elif message.mentions_persona:
        decision = Decision(True, 1.0, ["she was mentioned"])
    else:
        decision = _from_the_talk(message)
    if decision.wake and message.sender and message.sender.is_bot and _turns_since_a_person(channel) >= TURNS_WITH_BOTS:
        reason = f"but it is a bot, and she has had {TURNS_WITH_BOTS} turns since a person spoke"
        return replace(decision, wake=False, reasons=[*decision.reasons, reason])
    return decision


def _from_the_talk(message: Message) -> Decision:
    """By arrival time, since a platform's clock and ours need not agree."""
    channel = message.channel
    window = channel.messages.filter(position__gte=max(channel.last_position - WINDOW, 0)).order_by("position")
    rows = window.values_list("sender", "sender_name", "received_at", "text", "reply_to", "reply_to__sender")
    her_names = [folded(name) for name in channel.persona.names]
    lines, names = [], {}
    for sender, name, received_at, text, quoted, quoted_sender in rows:
        to = None if quoted is None else str(quoted_sender or HER)
        if sender is None:
            lines.append(Line(HER, received_at.timestamp(), text, answers=to))
        else:
            lines.append(Line(str(sender), received_at.timestamp(), text, quotes=to))
            names[folded(name)] = str(sender)
    return decide_for({HER: her_names}, lines[:-1], lines[-1], names | dict.fromkeys(her_names, HER), channel.dial)[HER]


def _turns_since_a_person(channel: Channel) -> int:
    """It never runs out with time, so two bots cannot keep each other going at any pace."""
    by_people = channel.messages.filter(sender__is_bot=False, position__isnull=False).order_by("-position")
    last_human = by_people.values_list("position", flat=True).first() or 0
    return (
        channel.turns.filter(position__gte=last_human, is_delegated=False).exclude(state=Turn.State.INTERRUPTED).count()
    )
