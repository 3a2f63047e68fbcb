"""Her mood, stored as the history of its changes. A change holds numbers and its turn, and no words about its cause."""

from bisect import bisect_right
from datetime import datetime

from django.db import transaction
from django.db.models import DateTimeField, Func, Q, QuerySet, Sum, Value
from django.utils import timezone

from athena.core.database import lock_until_commit
from athena.core.statements import first, prepared
from athena.mind.models import MoodChange, Stimulus, Turn
from athena.mind.registry import DECIDE, SEND_MESSAGE
from channels_app.models import Role
from memory.models import Mark
from personas import mood
from personas.models import Persona
from personas.mood import Mood

_HISTORY_STEPS = 200


def mood_of(persona: Persona, now: datetime | None = None) -> Mood:
    return _mood_after(first(_latest(persona.pk)), persona, now or timezone.now())


@prepared
def _latest(persona_id: int) -> QuerySet[MoodChange]:
    return MoodChange.objects.filter(persona=persona_id)[:1]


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


@transaction.atomic(savepoint=False)
def feel(turn: Turn, *, valence: float | None, arousal: float | None) -> None:
    """One feeling for a turn, however many of its calls report one."""
    if valence is None and arousal is None:
        return
    lock_until_commit(f"mood {turn.persona_id}")
    if turn.mood_changes.exists():
        return
    before = mood_of(turn.persona)
    felt = Mood.bounded(before.valence if valence is None else valence, before.arousal if arousal is None else arousal)
    was_a_duty = (
        turn.stimuli.filter(kind=Stimulus.TIMER).exists()
        or turn.tool_calls.exclude(name__in=[SEND_MESSAGE, DECIDE]).exists()
    )
    after = mood.after_feeling(before, felt, turn.persona.traits, was_a_duty=was_a_duty)
    if turn.role not in ("", Role.OWNER):
        after = mood.within_a_chats_reach(before, after, moved=_moved_by(turn))
    steps = {"valence_step": after.valence - before.valence, "arousal_step": after.arousal - before.arousal}
    MoodChange.objects.create(persona=turn.persona, turn=turn, valence=after.valence, arousal=after.arousal, **steps)
    cause = turn.stimuli.exclude(message=None).last()
    if cause and mood.is_moving(felt):
        Mark.objects.update_or_create(message=cause.message, defaults={"feeling": mood.in_words(felt)})


def _moved_by(turn: Turn) -> tuple[float, float]:
    """By its chat, and by its sender in other chats."""
    theirs = Q(turn__channel=turn.channel_id) | (Q(turn__requester=turn.requester_id) if turn.requester_id else Q())
    changes = turn.persona.mood_changes.filter(theirs, created_at__gt=timezone.now() - mood.SWAY_LASTS)
    moved = changes.aggregate(by_valence=Sum("valence_step", default=0), by_arousal=Sum("arousal_step", default=0))
    return moved["by_valence"], moved["by_arousal"]
