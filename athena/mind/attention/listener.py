"""Attention for live messages: reading the channel's last lines, and the guards that come before the model."""

from collections.abc import Sequence
from dataclasses import replace
from datetime import datetime
from functools import cached_property

from django.db.models import QuerySet

from athena.core.statements import prepared
from athena.mind.attention.decision import Decision, decide_for
from athena.mind.attention.features import WINDOW
from athena.mind.attention.lines import Line
from athena.mind.models import Turn
from channels_app.models import Channel, Message
from memory.search.terms import folded

HER = "her"
TURNS_WITH_BOTS = 4


class Listener:
    """For messages that were just stored together. Each is judged by what came before it alone."""

    def __init__(self, channel: Channel, messages: Sequence[Message]) -> None:
        self.channel = channel
        self.start = (messages[0].position or 0) - WINDOW

    def attend(self, message: Message) -> Decision:
        if self.channel.kind == Channel.Kind.PRIVATE:
            decision = Decision(True, 1.0, ["private chat"])
        elif message.mentions_persona:
            decision = Decision(True, 1.0, ["she was mentioned"])
        else:
            decision = self._from_the_talk(message.position or 0)
        is_a_bots_call = decision.wake and message.sender and message.sender.is_bot
        if is_a_bots_call and _turns_since_a_person(message) >= TURNS_WITH_BOTS:
            reason = f"but it is a bot, and she has had {TURNS_WITH_BOTS} turns since a person spoke"
            return replace(decision, wake=False, reasons=[*decision.reasons, reason])
        return decision

    def _from_the_talk(self, position: int) -> Decision:
        window = [self._talk[at] for at in range(position - WINDOW, position + 1) if at in self._talk]
        names = {name: line.speaker for name, line in window if line.speaker != HER}
        names |= dict.fromkeys(self._her_names, HER)
        *before, latest = (line for _, line in window)
        return decide_for({HER: self._her_names}, before, latest, names, self.channel.dial)[HER]

    @cached_property
    def _her_names(self) -> list[str]:
        return [folded(name) for name in self.channel.persona.names]

    @cached_property
    def _talk(self) -> dict[int, tuple[str, Line]]:
        """By position, with each speaker's name. By arrival time, since a platform's clock and ours need not agree."""
        talk = {}
        for position, sender, name, received_at, text, quoted, quoted_sender in _since(self.channel.pk, self.start):
            to, seconds = None if quoted is None else str(quoted_sender or HER), received_at.timestamp()
            line = Line(HER, seconds, text, answers=to) if sender is None else Line(str(sender), seconds, text, to)
            talk[position or 0] = folded(name), line
        return talk


@prepared
def _since(
    channel_id: int, position: int
) -> QuerySet[Message, tuple[int | None, int | None, str, datetime, str, int | None, int | None]]:
    rows = Message.objects.filter(channel=channel_id, position__gte=position)
    return rows.values_list("position", "sender", "sender_name", "received_at", "text", "reply_to", "reply_to__sender")


def _turns_since_a_person(message: Message) -> int:
    """It never runs out with time, so two bots cannot keep each other going at any pace."""
    channel = message.channel
    by_people = channel.messages.filter(sender__is_bot=False, position__lt=message.position).order_by("-position")
    last_human = by_people.values_list("position", flat=True).first() or 0
    return (
        channel.turns.filter(position__gte=last_human, is_delegated=False).exclude(state=Turn.State.INTERRUPTED).count()
    )
