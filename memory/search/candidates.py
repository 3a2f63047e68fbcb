"""The entries worth ranking, from PostgreSQL, without reading all that is stored."""

import math
from collections import defaultdict
from collections.abc import Callable, Collection, Mapping, Sequence
from dataclasses import dataclass, field
from datetime import date, datetime, time, timedelta, tzinfo
from heapq import nlargest
from typing import Any, NamedTuple

from athena.core import sql
from athena.llm.embedders import Vectors
from memory.audience import Audience, may_be_shown
from memory.models import Memory
from memory.search import index, nearest
from memory.search.dates import Span
from memory.search.index import SITTING
from memory.search.query import Query
from memory.search.vectors import literal
from memory.search.within import IS_WITHIN, Within

POSTINGS = 3000  # keyword matches read, rarest terms first
BY_KEYWORD, BY_MEANING, BY_DATE = 40, 40, 60
NARROWED_VECTORS = 5000
NEIGHBOURS = 2
YEARS_BACK = 10
# Interests are indexed for their vectors. They are not something to recall.
_RECALLED = [index.MESSAGE, *(kind for kind in Memory.Kind.values if kind != Memory.Kind.INTEREST)]

_POSTINGS = f"""
SELECT wanted.key, entry.id, entry.message_id, entry.channel_id, entry.place, cardinality(entry.keys)
FROM unnest(%(keys)s::bigint[]) wanted(key),
LATERAL (SELECT * FROM memory_entry WHERE keys @> ARRAY[wanted.key] OFFSET 0) entry WHERE {IS_WITHIN}
"""
_WANTED = f"""
{may_be_shown("entry")} AND entry.kind = ANY(%(kinds)s) AND (message_id IS NULL OR message_id <> ALL(%(skipped)s))
"""
_ON_DAYS = f"""
SELECT id FROM unnest(%(starts)s::timestamptz[], %(ends)s::timestamptz[]) span(start, "end"),
unnest(%(audience)s::bigint[]) channel, LATERAL (
    SELECT id, time FROM memory_entry entry WHERE channel_id = channel AND time >= start AND time < "end" AND {_WANTED}
    ORDER BY time LIMIT {BY_DATE}
) found GROUP BY id, time ORDER BY time LIMIT {BY_DATE}
"""
_LATEST_MEMORIES = f"""
SELECT entry.id FROM memory_entry entry JOIN memory_memory memory ON memory.id = memory_id
WHERE memory.persona_id = %(persona)s AND {_WANTED} ORDER BY entry.id + 0 DESC LIMIT 300
"""
# Those that a narrowed search would miss among everything else: the latest, and the nearest of those that are recent.
_NARROWED = f"""
WITH recent AS MATERIALIZED (
    SELECT id, time FROM memory_entry entry WHERE channel_id = ANY(%(audience)s) AND {_WANTED} AND {IS_WITHIN}
    ORDER BY time DESC LIMIT {NARROWED_VECTORS}
) (SELECT id FROM recent ORDER BY time DESC LIMIT %(count)s) UNION (
    SELECT id FROM recent JOIN memory_vector ON entry_id = id WHERE vector_dims(embedding) = %(width)s
    ORDER BY embedding <#> (SELECT %(vector)s::text::halfvec) LIMIT %(count)s
)
"""
# Whatever the other statements found, only what the audience may see gets past this one.
_LOAD = f"""
WITH seeds AS (
    SELECT unnest(%(seeds)s::bigint[]) AS id UNION
    SELECT latest.id FROM unnest(%(latest_in)s::bigint[]) channel, LATERAL (
        SELECT id FROM memory_entry entry WHERE channel_id = channel AND {_WANTED} ORDER BY time DESC LIMIT %(most)s
    ) latest
), with_neighbours AS (
    SELECT id FROM seeds UNION
    SELECT near.id FROM memory_entry seed, LATERAL (
        SELECT id FROM memory_entry WHERE channel_id = seed.channel_id
        AND place BETWEEN seed.place - {NEIGHBOURS} AND seed.place + {NEIGHBOURS} OFFSET 0
    ) near WHERE seed.id = ANY(ARRAY(SELECT id FROM seeds))
)
SELECT id, kind, message_id, memory_id, channel_id, speaker, time, place, keys, traits, about_first, about_last,
    (SELECT halfvec_send(embedding) FROM memory_vector WHERE entry_id = entry.id), {IS_WITHIN},
    CASE WHEN channel_id IS NULL THEN origins END
FROM memory_entry entry WHERE id = ANY(ARRAY(SELECT id FROM with_neighbours)) AND {_WANTED} ORDER BY id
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
    is_within: bool | None = True  # the others are there only as neighbours
    origins: list[int] | None = None  # of one that is from no channel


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
    within: Within = field(default_factory=Within)


def rarity(frequency: int, size: int) -> float:
    return math.log(1 + (size - frequency + 0.5) / (frequency + 0.5))


def gather(query: Query, embed: Callable[[], Vectors | None], audience: Audience, zone: tzinfo, limits: Limits) -> Pool:
    """`embed` gives the query's vectors. It is called as late as can be, since another core may still be at it."""
    graph_size = nearest.ask_graph_size()
    sizes, terms, counts = _count(query.terms, audience)
    frequency = dict.fromkeys(query.terms, 0)
    for key, count in counts.items():
        frequency[terms[key]] += count
    size, extra, skipped = sum(sizes.values()), max(limits.wanted - 10, 0), list(limits.skip_messages)
    wanted: dict[str, Any] = {"kinds": list(limits.kinds or _RECALLED), "skipped": skipped, **audience.parameters}
    wanted |= limits.within.parameters
    years = range(query.spans[0].first.year - YEARS_BACK, query.spans[0].first.year + 1) if query.spans else range(0)
    spans = [each for span in query.spans[:3] for each in span.in_years(years)]

    postings = sql.query(_POSTINGS, list, keys=_affordable(counts), **limits.within.parameters)
    others = [sql.query(_ON_DAYS, sql.column, **_bounds(spans, zone), **wanted)] if spans else []
    if index.MESSAGE not in wanted["kinds"]:  # so that a search for one kind of memory has all of them to rank
        others.append(sql.query(_LATEST_MEMORIES, sql.column, **wanted))
    vectors = embed()
    if limits.within != Within():
        near = (
            {"width": 0, "vector": None}
            if vectors is None
            else {"width": vectors.shape[1], "vector": literal(vectors[-1])}
        )
        others.append(sql.query(_NARROWED, sql.column, count=BY_MEANING + extra, **near, **wanted))
    elif vectors is not None:
        others.append(nearest.ask_entries(vectors, sizes, graph_size.get(), skipped, BY_MEANING + extra))
    weights = {term: rarity(count, size) * (3 if term in query.focus_terms else 1) for term, count in frequency.items()}
    seeds, sittings = _by_keyword(postings.get(), terms, weights, limits)
    seeds += [entry for each in others for entry in each.get()]

    # A search with no match still gets the latest messages to rank.
    latest_in = audience.channel_ids[-20:] if index.MESSAGE in wanted["kinds"] and len(seeds) < limits.wanted else []
    rows = sql.query(_LOAD, list, seeds=seeds, latest_in=latest_in, most=limits.wanted, **wanted).get()
    return Pool(audience.persona_id, [Candidate(*row) for row in rows], size, frequency, sittings, spans)


def _count(terms: list[str], audience: Audience) -> tuple[dict[int, int], dict[int, str], dict[int, int]]:
    """How many entries each scope holds; the term of each key; and how many entries hold each key."""
    scopes = [*audience.channel_ids, index.scope_of(audience.persona_id, None)]
    masks, size_keys = list(map(index.scope_hash, scopes)), {index.size_key(scope): scope for scope in scopes}
    hashes = {index.term_hash(term): term for term in terms}
    keys = {hashed ^ mask: term for hashed, term in hashes.items() for mask in masks}
    counts = index.counts_of([*size_keys, *keys])
    sizes = {scope: counts[key] for key, scope in size_keys.items() if key in counts}
    return sizes, keys, {key: count for key, count in counts.items() if key in keys}


def _affordable(counts: dict[int, int]) -> list[int]:
    """Counts are per channel, so a word that is common in a big group is still read where it is rare."""
    chosen, left = [], POSTINGS
    for key in sorted(counts, key=counts.__getitem__):
        if (left := left - counts[key]) < 0:
            break
        chosen.append(key)
    return chosen


def _by_keyword(
    postings: sql.Rows, keys: dict[int, str], weights: dict[str, float], limits: Limits
) -> tuple[list[int], dict[tuple[int, int], dict[str, int]]]:
    scores: tuple[defaultdict[int, float], ...] = (defaultdict(float), defaultdict(float))  # of messages; of memories
    sittings: defaultdict[tuple[int, int], dict[str, int]] = defaultdict(lambda: defaultdict(int))
    skipped = set(limits.skip_messages)
    for key, entry_id, message_id, channel_id, place, length in postings:
        if message_id not in skipped:
            scores[place is None][entry_id] += weights[keys[key]] / (1 + length / 100)
            if place is not None:
                sittings[channel_id, place // SITTING][keys[key]] += 1
    count = BY_KEYWORD + max(limits.wanted - 10, 0)
    return [
        entry for found in scores for entry in nlargest(count, found, key=lambda each: (found[each], each))
    ], sittings


def _bounds(spans: Sequence[Span], zone: tzinfo) -> dict[str, Any]:
    """People go on talking of a day for two more."""
    return {
        "starts": [datetime.combine(span.first, time(), zone).isoformat() for span in spans],
        "ends": [datetime.combine(span.last + timedelta(3), time(), zone).isoformat() for span in spans],
    }
