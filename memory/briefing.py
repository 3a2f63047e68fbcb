"""What a turn is handed without asking, because models rarely choose to search."""

from collections.abc import Sequence
from dataclasses import dataclass
from datetime import datetime, timedelta

from django.db.models import Q, QuerySet
from django.utils import timezone

from athena.core.statements import prepared
from channels_app.models import Channel
from memory.audience import Audience
from memory.authored import starting_relationship
from memory.models import Memory, Relationship
from memory.recall import Hit, recall
from memory.search.request import Search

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
    audience, here = search.audience, channel.pk if channel else None
    summary = _summary(audience, here) if here else []
    elsewhere = _news(audience, here, timezone.now() - STILL_NEWS)
    latest_deep, habits, bonds = _deep(audience), _habits(audience, here, list(people)), standings(audience, people)
    hits = recall(search, relevant_only=True) if search.text.strip() else []  # last: its text is being embedded
    deep = [hit.item for hit in hits if isinstance(hit.item, Memory) and hit.kind == Kind.DEEP]
    recalled = {each.pk for each in deep}
    deep += [each for each in latest_deep if each.pk not in recalled][:DEEP_SHOWN]
    return Briefing([hit for hit in hits if hit.kind != Kind.DEEP], summary, elsewhere, deep, habits, bonds)


def standings(audience: Audience, people: Sequence[int]) -> dict[int, Standing]:
    """How close they are is a bare fact, true everywhere. Her feeling and her notes stay with their audience."""
    if not people:
        return {}
    closeness = dict(_closeness(list(people)))
    visible = _relationships(audience, list(people)) if closeness else []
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


def _visible(audience: Audience) -> QuerySet[Memory]:
    return audience.narrow(Memory.objects.select_related("channel")).order_by("-pk")


@prepared
def _summary(audience: Audience, channel_id: int) -> QuerySet[Memory]:
    return _visible(audience).filter(kind=Kind.SUMMARY, channel=channel_id)[:1]


@prepared
def _news(audience: Audience, channel_id: int | None, since: datetime) -> QuerySet[Memory]:
    summaries = _visible(audience).filter(kind=Kind.SUMMARY, created_at__gt=since)
    return summaries.exclude(channel=channel_id)[:CHANNELS_SHOWN]


@prepared
def _deep(audience: Audience) -> QuerySet[Memory]:
    return _visible(audience).filter(kind=Kind.DEEP)[: 3 * DEEP_SHOWN]  # some may turn out to be recalled


@prepared
def _habits(audience: Audience, channel_id: int | None, people: list[int]) -> QuerySet[Memory]:
    theirs, of_the_place = Q(person__any=people), Q(person=None) & (Q(channel=channel_id) | Q(channel=None))
    wanted = Q(kind=Kind.HABIT) & (theirs | of_the_place) | theirs & Q(tie__other__any=people)
    return _visible(audience).filter(wanted, kind__in=[Kind.HABIT, Kind.TIE])[:HABITS_SHOWN]


@prepared
def _closeness(people: list[int]) -> QuerySet[Relationship, tuple[int | None, int]]:
    latest = Relationship.objects.filter(person__any=people).order_by("person", "-pk").distinct("person")
    return latest.values_list("person", "closeness")


@prepared
def _relationships(audience: Audience, people: list[int]) -> QuerySet[Relationship]:
    return audience.narrow(Relationship.objects.filter(person__any=people).order_by("-pk"))
