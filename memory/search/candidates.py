"""The entries worth ranking, from PostgreSQL, without reading all that is stored."""

import math
from collections import defaultdict
from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass
from datetime import date, datetime, time, timedelta, tzinfo
from heapq import nlargest
from typing import Any, NamedTuple

from django.db.models import BinaryField, F, Func, Q, QuerySet
from django.db.models.expressions import RawSQL

from athena.core.statements import prepared, run
from athena.llm.embedders import Vectors
from memory.audience import Audience
from memory.models import Entry, Memory
from memory.search import index, nearest
from memory.search.dates import Span
from memory.search.index import ANY_TERM, SITTING
from memory.search.query import Query

POSTINGS = 3000  # keyword matches read, rarest terms first
BY_KEYWORD, BY_MEANING, BY_DATE = 40, 40, 60
NEIGHBOURS = 2
YEARS_BACK = 10
# Interests are indexed for their vectors. They are not something to recall.
_RECALLED = [index.MESSAGE, *(kind for kind in Memory.Kind.values if kind != Memory.Kind.INTEREST)]

_POSTINGS = """
SELECT wanted.key, entry.id, entry.message_id, entry.channel_id, entry.place, cardinality(entry.keys)
FROM unnest($1::bigint[]) wanted(key),
LATERAL (SELECT * FROM memory_entry WHERE keys @> ARRAY[wanted.key] OFFSET 0) entry
"""
_WITH_NEIGHBOURS = f"""
SELECT unnest($1::bigint[]) UNION
SELECT near.id FROM memory_entry seed, LATERAL (
    SELECT id FROM memory_entry WHERE channel_id = seed.channel_id
    AND place BETWEEN seed.place - {NEIGHBOURS} AND seed.place + {NEIGHBOURS} OFFSET 0
) near WHERE seed.id = ANY($1::bigint[])
"""


class Candidate(NamedTuple):
    id: int
    kind: str
    message_id: int | None
    memory_id: int | None
    channel_id: int | None
    speaker: int | None
    time: datetime
    place: int | None
    keys: list[int]
    traits: int
    about_first: date | None
    about_last: date | None
    embedding: bytes | None


@dataclass(frozen=True)
class Pool:
    persona_id: int
    candidates: list[Candidate]
    size: int  # entries that the audience may see
    frequency: dict[str, int]  # of the query's terms among them
    sittings: Mapping[Any, dict[str, int]]  # how often each sitting holds each term that was read
    spans: list[Span]


@dataclass(frozen=True)
class Limits:
    kinds: Collection[str] = ()
    skip_messages: Collection[int] = ()
    wanted: int = 10


@dataclass(frozen=True)
class _Scope:
    skipped: list[int]
    kinds: list[str]


def rarity(frequency: int, size: int) -> float:
    return math.log(1 + (size - frequency + 0.5) / (frequency + 0.5))


def gather(query: Query, vectors: Vectors | None, audience: Audience, zone: tzinfo, limits: Limits) -> Pool:
    scopes = {
        scope: index.scope_hash(scope) for scope in [*audience.channel_ids, index.scope_of(audience.persona_id, None)]
    }
    counts = index.counts_of(index.term_hash(ANY_TERM) ^ mask for mask in scopes.values())
    sizes = {scope: count for scope, mask in scopes.items() if (count := counts.get(index.term_hash(ANY_TERM) ^ mask))}
    hashes = {term: index.term_hash(term) for term in query.terms}
    keys = {hashed ^ scopes[scope]: term for term, hashed in hashes.items() for scope in sizes}
    counts = index.counts_of(keys)
    frequency = dict.fromkeys(query.terms, 0)
    for key, count in counts.items():
        frequency[keys[key]] += count

    size, extra = sum(sizes.values()), max(limits.wanted - 10, 0)
    weights = {term: rarity(count, size) * (3 if term in query.focus_terms else 1) for term, count in frequency.items()}
    seeds, sittings = _by_keyword({key: keys[key] for key in _affordable(counts)}, weights, limits)
    scope = _Scope(list(limits.skip_messages), list(limits.kinds or _RECALLED))
    if vectors is not None:
        seeds += nearest.entries(vectors, sizes, scope.skipped, BY_MEANING + extra)
    years = range(query.spans[0].first.year - YEARS_BACK, query.spans[0].first.year + 1) if query.spans else range(0)
    spans = [each for span in query.spans[:3] for each in span.in_years(years)]
    if spans:
        seeds += _by_date(spans, _visible(audience, scope).filter(channel__in=audience.channel_ids), zone)
    if index.MESSAGE not in scope.kinds:  # so that a search for one kind of memory has all of them to rank
        seeds += _latest_memories(audience, scope)
    elif len(seeds) < limits.wanted:  # and one with no match has something
        for channel_id in audience.channel_ids[-20:]:
            seeds += _latest_in(channel_id, audience, scope, most=limits.wanted)
    candidates = [Candidate(*row) for row in _load(list(set(seeds)), audience, scope)]
    return Pool(audience.persona_id, candidates, size, frequency, sittings, spans)


def _affordable(counts: dict[int, int]) -> list[int]:
    """Counts are per channel, so a word that is common in a big group is still read where it is rare."""
    chosen, left = [], POSTINGS
    for key in sorted(counts, key=counts.__getitem__):
        if (left := left - counts[key]) < 0:
            break
        chosen.append(key)
    return chosen


def _by_keyword(
    keys: dict[int, str], weights: dict[str, float], limits: Limits
) -> tuple[list[int], dict[tuple[int, int], dict[str, int]]]:
    scores: tuple[defaultdict[int, float], ...] = (defaultdict(float), defaultdict(float))  # of messages; of memories
    sittings: defaultdict[tuple[int, int], dict[str, int]] = defaultdict(lambda: defaultdict(int))
    skipped = set(limits.skip_messages)
    for key, entry_id, message_id, channel_id, place, length in run(_POSTINGS, list(keys)) if keys else ():
        if message_id not in skipped:
            scores[place is None][entry_id] += weights[keys[key]] / (1 + length / 100)
            if place is not None:
                sittings[channel_id, place // SITTING][keys[key]] += 1
    count = BY_KEYWORD + max(limits.wanted - 10, 0)
    return [
        entry for found in scores for entry in nlargest(count, found, key=lambda each: (found[each], each))
    ], sittings


def _by_date(spans: Sequence[Span], entries: QuerySet[Entry], zone: tzinfo) -> list[int]:
    within = Q(pk=None)
    for span in spans:
        first, end = (datetime.combine(day, time(), zone) for day in (span.first, span.last + timedelta(3)))
        within |= Q(time__gte=first, time__lt=end)
    return list(entries.filter(within).order_by("time").values_list("pk", flat=True)[:BY_DATE])


def _visible(audience: Audience, scope: _Scope) -> QuerySet[Entry]:
    return audience.narrow(
        Entry.objects.filter(Q(message=None) | ~Q(message__any=scope.skipped), kind__any=scope.kinds)
    )


@prepared
def _latest_memories(audience: Audience, scope: _Scope) -> QuerySet[Entry, int]:
    memories = _visible(audience, scope).filter(memory__persona=audience.persona_id)
    return memories.order_by("-pk").values_list("pk", flat=True)[:300]


@prepared
def _latest_in(channel_id: int, audience: Audience, scope: _Scope, *, most: int) -> QuerySet[Entry, int]:
    return _visible(audience, scope).filter(channel=channel_id).order_by("-time").values_list("pk", flat=True)[:most]


@prepared
def _load(seeds: list[int], audience: Audience, scope: _Scope) -> QuerySet[Entry, tuple[Any, ...]]:
    """Whatever the steps above found, only what the audience may see gets past here. `seeds` is $1."""
    entries = _visible(audience, scope).filter(pk__any=RawSQL(f"ARRAY({_WITH_NEIGHBOURS})", [])).order_by("pk")
    embedding = Func(F("vector__embedding"), function="halfvec_send", output_field=BinaryField())
    return entries.values_list(*Candidate._fields[:-1], embedding)
