"""Claiming a lane, and opening a turn with the stimuli that wait in it."""

import uuid
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from datetime import datetime
from typing import Any

from django.utils import timezone

from athena.core import leases, sql
from athena.core.leases import Lease, LeaseLost
from athena.core.rows import Columns, insert, next_id, update
from athena.llm.budgets import Payer
from athena.mind import stimuli
from athena.mind.models import LaneLease, Stimulus, Turn
from athena.mind.registry import Scene
from channels_app import events
from channels_app.chat_options import options_in
from channels_app.models import Channel, Role
from memory.locks import hold_off_forgetting
from personas.services import persona_by_id

_TAKE = f"""
INSERT INTO mind_lanelease (persona_id, channel_id, holder, expires_at)
VALUES (%(persona)s, %(channel)s, %(holder)s, %(until)s)
ON CONFLICT (persona_id, channel_id) DO UPDATE SET holder = excluded.holder, expires_at = excluded.expires_at
WHERE mind_lanelease.expires_at <= %(now)s RETURNING id, {next_id(Turn)}
"""
_RELEASE = "DELETE FROM mind_lanelease WHERE id = %(id)s AND holder = %(holder)s"
_CHANNEL = Columns(Channel)
_CHANNEL_AND_UNSETTLED = f"""
SELECT {_CHANNEL}, EXISTS (
    SELECT FROM mind_turn turn WHERE {stimuli.in_the_lane("turn")}
    AND (state = 'running' OR retry_at IS NOT NULL) AND NOT is_delegated
) FROM (SELECT) always LEFT JOIN channels_app_channel channel ON id = %(channel)s
"""
_STIMULUS = Columns(Stimulus, "person", "message", "message.sender", "message.attention", "confirmation", "memory")
_WAITING = f"""
SELECT {_STIMULUS} FROM mind_stimulus stimulus
LEFT JOIN channels_app_person person ON person.id = stimulus.person_id
LEFT JOIN channels_app_message message ON message.id = stimulus.message_id
LEFT JOIN channels_app_identity sender ON sender.id = message.sender_id
LEFT JOIN mind_attention attention ON attention.message_id = message.id
LEFT JOIN safety_confirmation confirmation ON confirmation.id = stimulus.confirmation_id
LEFT JOIN memory_memory memory ON memory.id = stimulus.memory_id
WHERE {stimuli.in_the_lane("stimulus")} AND stimulus.turn_id IS NULL ORDER BY stimulus.id + 0
"""
_LOCK_CHANNEL = "SELECT FROM channels_app_channel WHERE id = %(id)s FOR NO KEY UPDATE"
_ASSIGN = "UPDATE mind_stimulus SET turn_id = %(turn)s WHERE id = ANY(%(ids)s) AND turn_id IS NULL RETURNING id"

_TOOLS_FOR = {Stimulus.MORNING: (), Stimulus.EVENING: (), Stimulus.READING: ("web_search", "web_fetch", "persona_task")}


class Lane:
    """What waits in one channel, or among her stimuli with no channel. Its turns run one at a time."""

    lease: Lease
    turn_id: int

    def __init__(self, persona_id: int, channel_id: int | None) -> None:
        self.persona_id, self.channel_id = persona_id, channel_id
        self.is_released = False

    def read(self) -> None:
        place = {"persona": self.persona_id, "channel": self.channel_id}
        next_due = stimuli.ask_next_due(self.persona_id, self.channel_id)
        rows, waiting = sql.query(_CHANNEL_AND_UNSETTLED, list, **place), sql.query(_WAITING, _STIMULUS.all, **place)
        self.channel, self.has_unsettled_turns = _CHANNEL.first(rows.get()), rows.get()[0][-1]
        # A message that came between those two statements waits, so she sees exactly those whose stimuli she takes.
        position = self.channel.last_position if self.channel else 0
        self.waiting = [each for each in waiting.get() if ((each.message and each.message.position) or 0) <= position]
        # Her morning, her evening and her reading each have a turn to themselves. Only the evening comes in her sleep.
        own = sorted(
            (each for each in self.waiting if each.kind in Stimulus.HER_OWN_TIME),
            key=lambda each: each.kind != Stimulus.EVENING,
        )
        others = [each for each in self.waiting if each not in own]
        self.waiting = own[:1] if own and (own[0].kind == Stimulus.EVENING or not others) else others
        self.is_due = bool(self.waiting) and (due_at := next_due.get()) is not None and due_at <= timezone.now()

    def open_turn(self) -> Scene:
        """Roused by a timer, she sees the messages that waited here too, so the turn takes them all."""
        persona = persona_by_id(self.persona_id)
        if self.channel:
            self.channel.persona = persona
        turn = Turn(id=self.turn_id, persona=persona, channel=self.channel, **self._standing(self.waiting))
        with self._taking(self.waiting):
            insert([turn])
            events.record(events.Kind.TURN, persona.pk, turn.pk)
        options, tools = options_in(persona.pk, self.channel), _TOOLS_FOR.get(self.waiting[0].kind)
        return Scene(persona, self.channel, turn, options, only_tools=tools, stimuli=self.waiting)

    def catch_up(self, scene: Scene) -> None:
        """The turn also takes the messages that have come for her since it began."""
        self.read()
        new = [each for each in self.waiting if each.kind == Stimulus.MESSAGE]
        scene.stimuli.extend(new)
        with self._taking(new):
            update(scene.turn, **self._standing(scene.stimuli))

    def release(self) -> sql.Pending[datetime | None]:
        """Says when the next stimulus is due. Whoever found the lane held has left that one to us."""
        if not self.is_released:
            with sql.transaction():
                ours = {"id": self.lease.id, "holder": self.lease.holder}
                sql.execute(_RELEASE, lambda _: setattr(self, "is_released", True), **ours)
                self._next_due = stimuli.ask_next_due(self.persona_id, self.channel_id)
        return self._next_due

    @contextmanager
    def _taking(self, taken: Sequence[Stimulus]) -> Iterator[None]:
        # A forgetting that starts after this will find our lease. One that came before has deleted its stimuli.
        with self.lease.fence(first_of_all=lambda: hold_off_forgetting(self.persona_id)):
            sql.execute(_LOCK_CHANNEL, id=self.channel_id)  # as ingest does before it changes a stimulus
            sql.require(_ASSIGN, LeaseLost, at_least=len(taken), turn=self.turn_id, ids=[each.pk for each in taken])
            yield

    def _standing(self, taken: Sequence[Stimulus]) -> dict[str, Any]:
        """The turn has the lowest role among those who woke it."""
        senders = [stimulus.person for stimulus in reversed(taken) if stimulus.person]
        roles = [*(person.role for person in senders), *(each.role for each in taken if each.role)]
        # Of those with that role, the latest is who may confirm a held call.
        requester = min(senders, key=lambda person: Role(person.role).rank, default=None)
        return {
            "requester_id": requester and requester.pk,
            "role": min(roles, key=lambda role: Role(role).rank, default=""),
            "position": self.channel.last_position if self.channel else 0,
            "is_prompted": any(stimulus.kind in Stimulus.PROMPTS for stimulus in taken),
        }


@contextmanager
def lane(persona_id: int, channel_id: int | None) -> Iterator[Lane | None]:
    """None if another worker holds it."""
    holder, times = uuid.uuid4(), {"now": timezone.now(), "until": leases.next_expiry()}
    taken = sql.query(_TAKE, sql.first_row, persona=persona_id, channel=channel_id, holder=holder, **times)
    (found := Lane(persona_id, channel_id)).read()
    if taken.get() is None:
        yield None
        return
    found.lease, found.turn_id = Lease(LaneLease, taken.get()[0], holder), taken.get()[1]
    try:
        with leases.renewed(found.lease):
            yield found
    finally:
        found.release()


def payers_among(taken: Sequence[Stimulus]) -> list[Payer]:
    """The highest role first, so that a guest who has used their share cannot keep an owner from an answer."""
    payers = [
        Payer(each.person.pk, each.person.role) if each.person else Payer(each.asker_id, each.role)
        for each in reversed(taken)
    ]
    return sorted(payers, key=lambda payer: -Role(payer.role).rank if payer.role else 0)
