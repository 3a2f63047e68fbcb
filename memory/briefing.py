"""What a turn is handed without asking, because models rarely choose to search."""

from collections.abc import Sequence
from dataclasses import dataclass
from datetime import timedelta

from django.db.models import Q
from django.utils import timezone

from channels_app.models import Channel
from memory.audience import Audience
from memory.authored import starting_relationship
from memory.models import Memory, Relationship
from memory.recall import Hit, recall
from memory.search.searching import Search

Kind = Memory.Kind
NOTES_SHOWN = 5
DEEP_SHOWN = 12
HABITS_SHOWN = 12
CHANNELS_SHOWN = 3
STILL_NEWS = timedelta(days=7)


@dataclass(frozen=True)
class Standing:
    """How she stands with one person, as far as this audience may know."""

    feeling: str
    closeness: int
    notes: list[str]
    drawn_from: list[Memory]


@dataclass(frozen=True)
class Briefing:
    recalled: list[Hit]
    summary: list[Memory]
    elsewhere: list[Memory]
    deep: list[Memory]
    habits: list[Memory]  # and the ties between the people present
    standings: dict[int, Standing]


def brief(search: Search, channel: Channel | None, people: Sequence[int]) -> Briefing:
    visible = search.audience.narrow(Memory.objects.select_related("channel")).order_by("-pk")
    hits = recall(search, relevant_only=True) if search.text.strip() else []
    summaries = visible.filter(kind=Kind.SUMMARY)
    news = summaries.exclude(channel=channel).filter(created_at__gt=timezone.now() - STILL_NEWS)
    deep = [hit.item for hit in hits if isinstance(hit.item, Memory) and hit.kind == Kind.DEEP]
    deep += visible.filter(kind=Kind.DEEP).exclude(pk__in=[each.pk for each in deep])[:DEEP_SHOWN]
    habits = Q(kind=Kind.HABIT) & (Q(person__in=people) | Q(person=None) & (Q(channel=channel) | Q(channel=None)))
    return Briefing(
        recalled=[hit for hit in hits if hit.kind != Kind.DEEP],
        summary=list(summaries.filter(channel=channel)[:1]) if channel else [],
        elsewhere=list(news[:CHANNELS_SHOWN]),
        deep=deep,
        habits=list(visible.filter(habits | Q(person__in=people, tie__other__in=people))[:HABITS_SHOWN]),
        standings=standings(search.audience, people),
    )


def standings(audience: Audience, people: Sequence[int]) -> dict[int, Standing]:
    """How close they are is a bare fact, true everywhere. Her feeling and her notes stay with their audience."""
    if not people:
        return {}
    history = Relationship.objects.filter(person__in=people).order_by("-pk")
    closeness = dict(history.order_by("person", "-pk").distinct("person").values_list("person", "closeness"))
    visible = list(audience.narrow(history)) if closeness else []
    start = starting_relationship(audience.persona_id)
    found = {}
    for person in people:
        rows = [row for row in visible if row.person_id == person][:NOTES_SHOWN] or ([start] if start else [])
        if rows or person in closeness:
            found[person] = Standing(
                feeling=next((row.feeling for row in rows if row.feeling), ""),
                closeness=closeness.get(person, start.closeness if start else 0),
                notes=[note for row in rows for note in row.notes],
                drawn_from=list(rows),
            )
    return found
