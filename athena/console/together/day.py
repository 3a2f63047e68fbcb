"""One day of hers as a timeline, with her diary, what she has learned that week, and what it cost."""

from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass
from datetime import date, datetime, time, timedelta
from typing import Any
from zoneinfo import ZoneInfo

from django.db.models import Count, Exists, F, Max, Min, OuterRef, Q, Sum
from django.utils import timezone

from athena.console.names import STIMULUS_NAMES
from athena.llm.models import ModelCall
from athena.mind.life import days
from athena.mind.models import Stimulus, ToolCall, Turn
from memory import store
from memory.models import Doing, Memory, Timer
from personas import mood
from personas.config import options_for
from personas.models import Persona

MOST_OF_A_KIND, LEARNED_SHOWN, TURNS_READ = 40, 12, 500
Kind = Memory.Kind
_LEARNED = (Kind.NICKNAME, Kind.SLANG, Kind.STYLE, Kind.STICKER, Kind.NOTE, Kind.INTEREST, Kind.FACT, Kind.HABIT)
_HER_OWN = (*Stimulus.HER_OWN_IDEAS, *Stimulus.HER_OWN_TIME)


@dataclass(frozen=True)
class Happening:
    at: datetime
    kind: str  # doing, due, feeling, talk or turn: together/day.html has a form for each
    subject: Any
    words: Any = ""


def her_day(persona: Persona, written: str) -> dict[str, Any]:
    """`written` is a date, and anything else means today."""
    options = options_for(persona.pk)
    zone = ZoneInfo(options.time_zone)
    day = today = timezone.now().astimezone(zone).date()
    with suppress(ValueError):
        day = min(max(date.fromisoformat(written), date(2000, 1, 2)), today + timedelta(days=1))
    span = start, end = [datetime.combine(day + timedelta(days=ahead), time(), zone) for ahead in (0, 1)]
    turns = list(persona.turns.filter(started_at__range=span).values_list("pk", flat=True)[:TURNS_READ])
    happenings = [*_plans(persona, span), *_turns(turns), *_feelings(persona, span), *_talks(turns)]
    kept = persona.memories.filter(is_authored=False, created_at__lt=end).order_by("-pk").values_list("pk", flat=True)
    return {
        "date": day,
        "zone": zone,
        "is_today": day == today,
        "before": day - timedelta(days=1),
        "after": day + timedelta(days=1) if day <= today else None,
        "is_switched_on": options.daily_life,
        "is_lived": days.is_on(persona.pk),
        "happenings": sorted(happenings, key=_in_order),
        "diary": store.load(kept.filter(kind=Kind.DIARY, created_at__gte=start)[:LEARNED_SHOWN]),
        "learned": store.load(kept.filter(kind__in=_LEARNED, created_at__gte=end - timedelta(days=7))[:LEARNED_SHOWN]),
        "cost": ModelCall.objects.filter(persona=persona, created_at__range=span).aggregate(
            calls=Count("pk"),
            tokens=Sum(F("prompt_tokens") + F("completion_tokens"), default=0),
            money=Sum("cost", default=0),
            own=Count("pk", filter=Q(channel="")),
        ),
    }


def _in_order(happening: Happening) -> tuple[datetime, bool]:
    return happening.at, happening.kind == "doing"


def _plans(persona: Persona, span: list[datetime]) -> Iterator[Happening]:
    for doing in Doing.objects.filter(persona=persona, ends_at__gt=span[0], starts_at__lt=span[1]):
        yield Happening(doing.starts_at, "doing", doing)
    due = Timer.objects.filter(persona=persona, due_at__range=span).exclude(purpose=Timer.Purpose.ACTIVITY)
    for timer in due.select_related("channel")[:MOST_OF_A_KIND]:
        yield Happening(timer.due_at or span[0], "due", timer, STIMULUS_NAMES[timer.purpose])


def _turns(turns: list[int]) -> Iterator[Happening]:
    """Those that she had by herself, and those in which she read something and let it pass."""
    spoke = Exists(ToolCall.objects.filter(turn=OuterRef("turn"), deliveries__isnull=False))
    taken = Stimulus.objects.filter(turn__in=turns).annotate(has_spoken=spoke)
    told = taken.filter(Q(kind__in=_HER_OWN) | Q(has_spoken=False, turn__state=Turn.State.DONE))
    told = told.select_related("turn", "channel", "memory", "message").order_by("-turn_id").distinct("turn_id")
    for each in told[:MOST_OF_A_KIND]:
        assert each.turn is not None
        yield Happening(each.turn.started_at, "turn", each, STIMULUS_NAMES.get(each.kind, each.kind))


def _feelings(persona: Persona, span: list[datetime]) -> Iterator[Happening]:
    strong = persona.mood_changes.filter(created_at__range=span, felt_valence__isnull=False)
    for change in strong.select_related("cause")[:MOST_OF_A_KIND]:
        felt = mood.Mood(change.felt_valence or 0, change.felt_arousal or 0)
        yield Happening(change.created_at, "feeling", change.cause, mood.in_words(felt))


def _talks(turns: list[int]) -> Iterator[Happening]:
    asked = Turn.objects.filter(pk__in=turns, requester__isnull=False)
    talks = asked.values("channel", "channel__name", "channel__kind", "requester", "requester__name")
    talks = talks.annotate(first=Min("started_at"), last=Max("started_at"), count=Count("pk"))
    for talk in talks.order_by("-count")[:MOST_OF_A_KIND]:
        yield Happening(talk["first"], "talk", talk)
