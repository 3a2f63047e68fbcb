"""Her mood, stored as the history of its changes. A change holds numbers and links, and no words."""

from bisect import bisect_right
from collections.abc import Collection
from datetime import datetime
from typing import NamedTuple

from django.db.models import DateTimeField, Func, Value
from django.utils import timezone

from athena.core import sql
from athena.core.database import lock_until_commit
from athena.core.rows import Columns, insert
from athena.mind.models import MoodChange, Stimulus
from athena.mind.registry import DECIDE, SEND_MESSAGE, Scene
from channels_app.models import Channel, Message, Role
from memory.audience import Audience
from personas import mood
from personas.models import Persona
from personas.mood import Mood

_HISTORY_STEPS = 200

_CHANGE = Columns(MoodChange)
_LATEST = f"""
SELECT {_CHANGE} FROM mind_moodchange moodchange WHERE persona_id = %(persona)s ORDER BY id DESC LIMIT 1
"""
_CAUSE = Columns(Message)
_STRONG = f"""
SELECT {_CAUSE}, felt_valence, felt_arousal, change.created_at
FROM mind_moodchange change LEFT JOIN mind_turn turn ON turn.id = change.turn_id
LEFT JOIN channels_app_message message ON message.id = cause_id AND message.channel_id = ANY(%(audience)s)
WHERE change.persona_id + 0 = %(persona)s AND felt_valence IS NOT NULL AND change.created_at > %(since)s
AND (shows_everywhere OR turn.channel_id = %(channel)s) ORDER BY change.id + 0 DESC LIMIT 8
"""
_ABOUT_THE_TURN = """
SELECT EXISTS (SELECT FROM mind_moodchange WHERE turn_id = %(turn)s),
    EXISTS (SELECT FROM mind_toolcall WHERE turn_id = %(turn)s AND name <> ALL(%(no_duties)s)),
    coalesce(bool_or(shows_everywhere), false), coalesce(sum(valence_step), 0), coalesce(sum(arousal_step), 0)
FROM mind_moodchange change JOIN mind_turn turn ON turn.id = turn_id
WHERE change.persona_id = %(persona)s AND created_at > %(since)s
AND (channel_id IS NOT DISTINCT FROM %(channel)s OR requester_id = %(requester)s)
"""
_MARK = """
INSERT INTO memory_mark (message_id, feeling) VALUES (%(message)s, %(feeling)s)
ON CONFLICT (message_id) DO UPDATE SET feeling = excluded.feeling
"""


class Feeling(NamedTuple):
    mood: Mood  # as it shows
    stirred_at: datetime | None = None  # while a strong feeling shows
    cause: Message | None = None  # if the audience may know it


def ask_feeling(persona: Persona, channel: Channel | None, audience: Audience, now: datetime) -> sql.Pending[Feeling]:
    """Her mood, coloured by the strongest feeling that has not faded."""
    usual = ask_mood(persona, now)

    def with_the_strongest(rows: sql.Rows) -> Feeling:
        if not rows:
            return Feeling(usual.get())
        row = max(rows, key=lambda row: abs(row[-3]) * mood.strength_after(now - row[-1]))
        shown = usual.get().towards(Mood(*row[-3:-1]), mood.strength_after(now - row[-1]))
        is_fresh = now - row[-1] < mood.SWAY_LASTS
        is_the_cause = is_fresh and _leans_towards(shown, valence=row[-3])
        return Feeling(shown, row[-1], _CAUSE.first([row])) if is_the_cause else Feeling(shown)

    place = {"channel": channel and channel.pk, "since": now - mood.STRONG_LASTS}
    return sql.query(_STRONG, with_the_strongest, **place, **audience.parameters)


def _leans_towards(shown: Mood, *, valence: float) -> bool:
    """Far enough that the words for her mood say so."""
    return shown.valence * valence > 0 and mood.in_words(shown) != mood.in_words(Mood(0, shown.arousal))


def sorrow_lasts_until(people: Collection[int | None], *, besides: Channel) -> datetime | None:
    """If one of them has lately saddened her deeply in another chat. A turn in this one may not know of it."""
    sorrows = MoodChange.objects.filter(
        cause__sender__person__in=people, felt_valence__lt=0, created_at__gt=timezone.now() - mood.STRONG_LASTS
    )
    latest = sorrows.exclude(cause__channel=besides).order_by("-pk").first()
    return latest.created_at + mood.STRONG_LASTS if latest else None


def in_words(persona: Persona) -> str:
    """As it shows in any chat."""
    return mood.in_words(ask_feeling(persona, None, Audience(persona.pk, []), timezone.now()).get().mood)


def mood_of(persona: Persona, now: datetime | None = None) -> Mood:
    return ask_mood(persona, now or timezone.now()).get()


def ask_mood(persona: Persona, now: datetime) -> sql.Pending[Mood]:
    return sql.query(_LATEST, lambda rows: _mood_after(_CHANGE.first(rows), persona, now), persona=persona.pk)


def history(persona: Persona, start: datetime, end: datetime) -> list[tuple[datetime, Mood]]:
    """Her mood at even steps, with its drift between the changes."""
    step = (end - start) / _HISTORY_STEPS
    bucket = Func(Value(step), "created_at", Value(start), function="date_bin", output_field=DateTimeField())
    within = persona.mood_changes.filter(created_at__gte=start).annotate(bucket=bucket)
    changes = [
        *persona.mood_changes.filter(created_at__lt=start)[:1],
        *within.order_by("bucket", "-pk").distinct("bucket"),
    ]
    moments = [start + step * number for number in range(_HISTORY_STEPS)] + [end]
    passed = (bisect_right(changes, moment, key=lambda change: change.created_at) for moment in moments)
    return [
        (moment, _mood_after(changes[count - 1] if count else None, persona, moment))
        for moment, count in zip(moments, passed, strict=True)
    ]


def _mood_after(change: MoodChange | None, persona: Persona, now: datetime) -> Mood:
    if change is None:
        return mood.resting(persona.traits)
    return mood.drifted(Mood(change.valence, change.arousal), persona.traits, now - change.created_at)


@sql.transaction()
def feel(scene: Scene, *, valence: float | None, arousal: float | None) -> None:
    """One feeling for a turn, however many of its calls report one."""
    if valence is None and arousal is None:
        return
    turn, now = scene.turn, timezone.now()
    lock_until_commit(f"mood {turn.persona_id}")
    so_far = ask_mood(turn.persona, now)
    # `moved` is by its chat, and by its sender in other chats.
    has_felt, used_a_tool, has_stirred_her, *moved = sql.query(
        _ABOUT_THE_TURN,
        sql.first_row,
        turn=turn.pk,
        no_duties=[SEND_MESSAGE, DECIDE],
        persona=turn.persona_id,
        since=now - mood.SWAY_LASTS,
        channel=turn.channel_id,
        requester=turn.requester_id,
    ).get()
    if has_felt:
        return
    before = so_far.get()
    felt = Mood.bounded(before.valence if valence is None else valence, before.arousal if arousal is None else arousal)
    was_a_duty = used_a_tool or any(each.kind == Stimulus.TIMER for each in scene.stimuli)
    after = mood.after_feeling(before, felt, turn.persona.traits, was_a_duty=was_a_duty)
    if turn.role not in ("", Role.OWNER):
        after = mood.within_a_chats_reach(before, after, moved=tuple(moved))
    steps = {"valence_step": after.valence - before.valence, "arousal_step": after.arousal - before.arousal}
    change = MoodChange(persona=turn.persona, turn=turn, valence=after.valence, arousal=after.arousal, **steps)
    causes = [each.message_id for each in scene.stimuli if each.message_id]
    if mood.is_strong(felt, before):
        # So that no chat holds her mood down, one stirs her everywhere only now and then, and never to an extreme.
        is_limited = turn.role not in ("", Role.OWNER)
        change.shows_everywhere = not (is_limited and has_stirred_her)
        shown = mood.short_of_extremes(felt) if is_limited and change.shows_everywhere else felt
        change.felt_valence, change.felt_arousal = shown.valence, shown.arousal
        change.cause_id = causes[-1] if causes else None
    insert([change])
    if causes and mood.is_moving(felt):
        sql.execute(_MARK, message=causes[-1], feeling=mood.in_words(felt))
