"""What a turn is handed without asking, because models rarely choose to search."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from datetime import timedelta

from django.utils import timezone

from athena.core import sql
from athena.core.rows import Columns
from channels_app.models import Channel, Message
from memory import profiles
from memory.audience import Audience, may_be_shown
from memory.models import NEWCOMER, Fact, Memory, Relationship
from memory.recall import Hit, recall
from memory.search.request import Search
from memory.search.terms import telling_terms

Kind = Memory.Kind
NOTES_SHOWN = 5
DEEP_SHOWN = 12
HABITS_SHOWN = 12
SLANG_SHOWN = 6
CHANNELS_SHOWN = 3
STILL_NEWS = timedelta(days=7)

_FACE = re.compile(r"\[\w{1,4}\]")
_MEMORY = Columns(Memory, "channel")
_VISIBLE = f"""
SELECT {_MEMORY} FROM memory_memory memory LEFT JOIN channels_app_channel channel ON channel.id = memory.channel_id
WHERE {may_be_shown("memory")}
"""
_SUMMARY_HERE = "memory.kind = 'summary' AND channel_id = %(here)s"
_NEWS = "memory.kind = 'summary' AND channel_id IS DISTINCT FROM %(here)s AND created_at > %(since)s"
_HABITS_AND_TIES = """memory.kind IN ('habit', 'tie') AND CASE memory.kind
    WHEN 'habit' THEN person_id = ANY(%(people)s) OR person_id IS NULL AND (channel_id = %(here)s OR channel_id IS NULL)
    ELSE person_id = ANY(%(people)s)
        AND (SELECT other_id FROM memory_tie WHERE memory_ptr_id = memory.id) = ANY(%(people)s)
END"""
_SLANG_IN_THE_TALK = """memory.kind = 'slang'
AND (SELECT strpos(lower(%(talk)s), lower(phrase)) > 0 FROM memory_slang WHERE memory_ptr_id = memory.id)"""
_BACKGROUND = " UNION ALL ".join(
    # With + 0 the planner goes by kind, and does not walk every memory in search of a rare one.
    f"({_VISIBLE} AND {wanted} ORDER BY memory.id + 0 DESC LIMIT {most})"
    for wanted, most in [
        (_SUMMARY_HERE, 1),
        (_NEWS, CHANNELS_SHOWN),
        ("memory.kind = 'deep'", 3 * DEEP_SHOWN),  # some may turn out to be recalled
        (_HABITS_AND_TIES, HABITS_SHOWN),
        (_SLANG_IN_THE_TALK, SLANG_SHOWN),
        ("memory.kind = 'style' AND channel_id = %(here)s", HABITS_SHOWN),
    ]
)
_RELATIONSHIPS = "memory_memory memory JOIN memory_relationship relationship ON memory_ptr_id = memory.id"
_CLOSENESS = f"""
SELECT person, closeness FROM unnest(%(people)s::bigint[]) person,
LATERAL (SELECT closeness FROM {_RELATIONSHIPS} WHERE person_id = person ORDER BY memory.id + 0 DESC LIMIT 1) latest
"""
_RELATIONSHIP = Columns(Relationship)
_NOTES_AND_START = f"""
SELECT notes.* FROM unnest(%(people)s::bigint[]) person, LATERAL (
    SELECT {_RELATIONSHIP} FROM {_RELATIONSHIPS} WHERE person_id = person AND {may_be_shown("memory")}
    ORDER BY memory.id + 0 DESC LIMIT {NOTES_SHOWN}
) notes UNION ALL (
    SELECT {_RELATIONSHIP} FROM {_RELATIONSHIPS} WHERE persona_id = %(persona)s AND is_authored
    AND channel_id IS NULL AND lower(key) = '{NEWCOMER}' ORDER BY memory.id + 0 LIMIT 1
)
"""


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
    also_recalled: list[Hit]  # and shown already, in a profile or as slang
    summary: list[Memory]
    elsewhere: list[Memory]
    deep: list[Memory]
    habits: list[Memory]  # and the ties between the people present
    standings: dict[int, Standing]
    slang: list[Memory]  # that has come up
    style: list[Memory]
    profiles: list[Fact]  # of the people present, and of those who are spoken of


def ask_briefing(search: Search, channel: Channel | None, people: Sequence[int], talk: str) -> sql.Pending[Briefing]:
    """`talk` is the latest lines, in which slang and people's names are looked for."""
    audience, here, since = search.audience, channel and channel.pk, timezone.now() - STILL_NEWS
    where = {"here": here, "since": since, "people": list(people), "talk": talk}
    background = sql.query(_BACKGROUND, _MEMORY.all, **where, **audience.parameters)
    known = profiles.ask_facts(audience, people, talk, search.now.date())
    bonds = ask_standings(audience, people)

    def brief() -> Briefing:
        hits = [] if search.is_small_talk else list(filter(_says_something, recall(search, relevant_only=True)))
        latest = sorted(background.get(), key=lambda memory: -memory.pk)
        summaries = [each for each in latest if each.kind == Kind.SUMMARY]
        deep = [hit.item for hit in hits if isinstance(hit.item, Memory) and hit.kind == Kind.DEEP]
        recalled = {each.pk for each in deep}
        in_view = {(each.kind, each.pk) for each in (*known.get(), *latest) if each.kind in (Kind.FACT, Kind.SLANG)}
        in_view -= {(hit.kind, hit.item.pk) for hit in hits if hit.is_correction}  # it belongs beside the old line
        return Briefing(
            recalled=[hit for hit in hits if hit.kind != Kind.DEEP and (hit.kind, hit.item.pk) not in in_view],
            also_recalled=[hit for hit in hits if (hit.kind, hit.item.pk) in in_view],
            summary=[each for each in summaries if each.channel_id == here],
            elsewhere=[each for each in summaries if each.channel_id != here],
            deep=deep + [each for each in latest if each.kind == Kind.DEEP and each.pk not in recalled][:DEEP_SHOWN],
            habits=[each for each in latest if each.kind in (Kind.HABIT, Kind.TIE)],
            standings=bonds.get(),
            slang=[each for each in latest if each.kind == Kind.SLANG],
            style=[each for each in latest if each.kind == Kind.STYLE],
            profiles=known.get(),
        )

    return sql.Pending(brief)


def _says_something(hit: Hit) -> bool:
    """A poke, a lone face or a laugh ranks well only because it stands beside a line that matters."""
    if not isinstance(hit.item, Message):
        return True
    return not hit.item.act and bool(telling_terms(_FACE.sub("", hit.item.wording)))


def ask_standings(audience: Audience, people: Sequence[int]) -> sql.Pending[dict[int, Standing]]:
    """How close they are is a bare fact, true everywhere. Her feeling and her notes stay with their audience."""
    closeness: sql.Pending[dict[int, int]] = sql.query(_CLOSENESS, dict, people=list(people))
    notes = sql.query(_NOTES_AND_START, _RELATIONSHIP.all, people=list(people), **audience.parameters)
    return sql.Pending(lambda: _standings(people, closeness.get(), notes.get()))


def _standings(people: Sequence[int], closeness: dict[int, int], notes: list[Relationship]) -> dict[int, Standing]:
    """Someone of whom she may show no notes has those that her files give every newcomer."""
    start, found = [row for row in notes if row.person_id is None], {}
    for person in people:
        rows = sorted((row for row in notes if row.person_id == person), key=lambda row: -row.pk) or start
        if rows or person in closeness:
            found[person] = Standing(
                feeling=next((row.feeling for row in rows if row.feeling), ""),
                closeness=closeness.get(person, start[0].closeness if start else 0),
                notes=[note for row in rows for note in row.notes],
                drawn_from=list(rows),
            )
    return found
