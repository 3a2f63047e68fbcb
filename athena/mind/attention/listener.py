"""Attention for live messages: reading the channel's last lines, and the rules that come before the classifier."""

import json
from collections.abc import Sequence
from dataclasses import replace
from datetime import datetime
from functools import cached_property
from typing import Any

from django.utils import timezone

from athena.core import sql
from athena.core.phrases import phrase
from athena.mind.attention.decision import Decision, decide_for
from athena.mind.attention.features import WINDOW
from athena.mind.attention.lines import Line
from athena.mind.attention.names import still_names
from athena.mind.models import Turn
from channels_app.chat_options import end_of_quiet_hours
from channels_app.inbox import Incoming
from channels_app.models import Channel, Message
from memory import nicknames
from memory.search.terms import folded

HER = "her"
TURNS_WITH_BOTS = 4

_TALK = """
SELECT sender_id, sender_name, received_at, text, reply_to_id,
    (SELECT sender_id FROM channels_app_message WHERE id = message.reply_to_id), mentions,
    CASE WHEN row_number() OVER (ORDER BY position) = 1
        THEN (SELECT weights::text FROM mind_attentionfit WHERE channel_id = %(channel)s) END
FROM channels_app_message message WHERE channel_id = %(channel)s AND position > %(start)s AND act = ''
AND (%(may_name_her)s OR EXISTS (
    SELECT FROM channels_app_message WHERE channel_id = %(channel)s AND position > %(start)s AND sender_id + 0 IS NULL
)) ORDER BY position
"""


class Listener:
    """Made before a channel's new messages are stored, and then given each in order."""

    def __init__(self, channel: Channel, batch: Sequence[Incoming]) -> None:
        """What came before matters only if she took part in it, or if a text may hold her name."""
        self.channel, self._talk = channel, sql.Pending[list[tuple[str, Line]]](list)
        self._learned: dict[str, float] = {}
        self._her_names = [folded(name) for name in channel.persona.names]
        self._nicknames = [folded(name) for name in nicknames.in_channel(channel)]
        if channel.kind == Channel.Kind.GROUP and (texts := [each.text for each in batch if not each.mentions_persona]):
            where = {"channel": channel.pk, "start": channel.last_position - WINDOW}
            may_name_her = self._may_name_her(" ".join(texts))
            self._talk = sql.query(_TALK, self._read_talk, may_name_her=may_name_her, **where)

    def _read_talk(self, rows: sql.Rows) -> list[tuple[str, Line]]:
        """The group's fit rides on the first row, so it costs nothing when there is no talk to read."""
        self._learned = json.loads(rows[0][-1] or "{}") if rows else {}
        return [named_line(*row[:-1]) for row in rows]

    def attend(self, message: Message) -> Decision:
        quoted = (message.reply_to_id, message.reply_to and message.reply_to.sender_id, message.mentions)
        self._talk.get().append(
            named_line(message.sender_id, message.sender_name, message.received_at, message.text, *quoted)
        )
        if self.channel.kind == Channel.Kind.PRIVATE:
            decision = Decision(True, 1.0, [phrase("private chat")])
        elif message.mentions_persona:
            decision = Decision(True, 1.0, [phrase("she was mentioned")])
        else:
            decision = self._from_the_talk(message.text)
        is_a_bots_call = decision.wake and message.sender and message.sender.is_bot
        if is_a_bots_call and _turns_since_a_person(message) >= TURNS_WITH_BOTS:
            reason = phrase("but it is a bot, and she has had {} turns since a person spoke", TURNS_WITH_BOTS)
            return replace(decision, wake=False, reasons=[*decision.reasons, reason])
        return decision

    def _from_the_talk(self, text: str) -> Decision:
        window = self._talk.get()[-WINDOW - 1 if self._has_spoken or self._may_name_her(text) else -1 :]
        names = {name: line.speaker for name, line in window if line.speaker != HER}
        *before, latest = (line for _, line in window)
        given = still_names([name for name in self._nicknames if name not in names and name in folded(text)], before)
        hers = [*self._her_names, *given]
        names |= dict.fromkeys(hers, HER)
        is_quiet = end_of_quiet_hours(self.channel, timezone.now()) is not None
        dial = Channel.Dial.ADDRESSED if is_quiet else self.channel.dial
        decision = decide_for({HER: hers}, before, latest, names, dial, self._learned)[HER]
        is_held_back = is_quiet and not decision.wake
        return (
            replace(decision, reasons=[*decision.reasons, phrase("these are her quiet hours")])
            if is_held_back
            else decision
        )

    @cached_property
    def _has_spoken(self) -> bool:
        return any(line.speaker == HER for _, line in self._talk.get())

    def _may_name_her(self, text: str) -> bool:
        text = folded(text)
        return any(name in text for name in (*self._her_names, *self._nicknames))


def named_line(
    sender: int | None,
    name: str,
    received_at: datetime,
    text: str,
    quoted: int | None,
    quoted_sender: Any,
    mentions: dict[str, str],
) -> tuple[str, Line]:
    """With its speaker's name. By arrival time, since a platform's clock and ours need not agree."""
    to, seconds = None if quoted is None else str(quoted_sender or HER), received_at.timestamp()
    line = (
        Line(HER, seconds, text, answers=to)
        if sender is None
        else Line(str(sender), seconds, text, to, mentions=tuple(mentions.values()))
    )
    return folded(name), line


def _turns_since_a_person(message: Message) -> int:
    """It never runs out with time, so two bots cannot keep each other going at any pace."""
    channel = message.channel
    by_people = channel.messages.filter(sender__is_bot=False, position__lt=message.position).order_by("-position")
    last_human = by_people.values_list("position", flat=True).first() or 0
    return (
        channel.turns.filter(position__gte=last_human, is_delegated=False).exclude(state=Turn.State.INTERRUPTED).count()
    )
