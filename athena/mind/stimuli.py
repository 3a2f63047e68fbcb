"""Storing reasons to think, and asking a worker to take them up."""

from datetime import datetime
from typing import Any

from django.db import transaction
from django.db.models import QuerySet
from django.utils import timezone

from athena.core import sql
from athena.core.queue import enqueue
from athena.core.rows import insert
from athena.mind.models import Stimulus
from channels_app.models import Channel

RUN_LANE = "athena.mind.tasks.run_lane"

# It waits for a turn, and need not go on waiting because she is disabled, silenced or asleep.
# An owner ends a nap.
_CAN_WAKE_HER = f"""
stimulus.turn_id IS NULL
AND NOT EXISTS (SELECT FROM personas_presence WHERE persona_id = stimulus.persona_id AND is_disabled)
AND NOT EXISTS (
    SELECT FROM channels_app_channel WHERE id = stimulus.channel_id AND greatest(quiet_until, muted_until) > %(now)s
)
AND (stimulus.kind IN {Stimulus.ALARMS} OR EXISTS (
    SELECT FROM channels_app_channel WHERE id = stimulus.channel_id AND roused_until > %(now)s
) OR NOT (
    EXISTS (SELECT FROM personas_presence WHERE persona_id = stimulus.persona_id AND asleep_until IS NOT NULL)
    OR EXISTS (SELECT FROM mind_nap WHERE channel_id = stimulus.channel_id)
    AND NOT EXISTS (SELECT FROM channels_app_person WHERE id = stimulus.person_id AND role = 'owner')
))
"""


def waiting(persona_id: int, channel_id: int | None) -> QuerySet[Stimulus]:
    return Stimulus.objects.filter(persona=persona_id, channel=channel_id, turn=None)


def is_slept_through(stimulus: Stimulus) -> bool:
    """Whether it still waits, and will until she is woken or switched on."""
    text = f"SELECT FROM mind_stimulus stimulus WHERE id = %(id)s AND turn_id IS NULL AND NOT ({_CAN_WAKE_HER})"
    return sql.query(text, bool, id=stimulus.pk, now=timezone.now()).get()


def ask_next_due(persona_id: int, channel_id: int | None) -> sql.Pending[datetime | None]:
    text = f"SELECT min(due_at) FROM mind_stimulus stimulus WHERE {in_the_lane('stimulus')} AND {_CAN_WAKE_HER}"
    return sql.query(text, lambda rows: rows[0][0], persona=persona_id, channel=channel_id, now=timezone.now())


def all_due() -> sql.Rows:
    """Of each stimulus that is due: its persona's id, its channel's id, and since when."""
    text = f"SELECT persona_id, channel_id, due_at FROM mind_stimulus stimulus WHERE {_CAN_WAKE_HER}"
    return sql.query(f"{text} AND due_at <= %(now)s", list, now=timezone.now()).get()


def in_the_lane(table: str) -> str:
    """SQL. With + 0 the planner starts from the few rows that wait or run, and not from all of hers."""
    return f"{table}.persona_id + 0 = %(persona)s AND {table}.channel_id IS NOT DISTINCT FROM %(channel)s"


def raise_stimulus(persona_id: int, stimulus: Stimulus, *, enqueues: bool = True) -> Stimulus:
    stimulus.persona_id = persona_id
    stimulus.due_at = stimulus.due_at or timezone.now()
    insert([stimulus])
    if enqueues:
        transaction.on_commit(lambda: enqueue_lane(persona_id, stimulus.channel_id, stimulus.due_at))
    return stimulus


def raise_event(*, persona_id: int, channel: Channel | None, kind: str, text: str, data: Any = None) -> Stimulus:
    """Any word will do as a kind. One that Athena uses itself is marked, so that it cannot pose as the real thing."""
    kind = f"outside:{kind}" if kind in Stimulus.OURS else kind
    return raise_stimulus(persona_id, Stimulus(channel=channel, kind=kind, text=text, data=data))


def enqueue_lane(persona_id: int, channel_id: int | None, at: datetime | None = None) -> None:
    delay = (at - timezone.now()).total_seconds() if at else 0
    enqueue(RUN_LANE, [persona_id, channel_id], countdown=delay if delay > 0 else None)
