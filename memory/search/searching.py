"""One search, from its text to candidates with their features."""

from dataclasses import dataclass, field
from datetime import UTC, datetime

import numpy as np
from django.utils import timezone

from memory.audience import Audience
from memory.search import ranker, vectors
from memory.search.candidates import Limits, Pool, gather
from memory.search.features import Column, Evidence, describe
from memory.search.query import Query, read_query
from personas.models import Persona


@dataclass(frozen=True)
class Search:
    persona: Persona
    audience: Audience
    text: str
    now: datetime = field(default_factory=timezone.now)  # in the chat's time zone, for "yesterday"
    asker: int | None = None
    limits: Limits = field(default_factory=Limits)


@dataclass(frozen=True)
class Described:
    query: Query
    pool: Pool
    features: dict[str, Column]
    evidence: Evidence
    situations: list[str]


def find_candidates(search: Search, *, by_meaning: bool = True) -> Described | None:
    zone = search.now.tzinfo or UTC
    query = read_query(search.text, search.persona, search.audience, today=search.now.date(), asker=search.asker)
    texts = list(dict.fromkeys([query.text, query.focus]))
    embedded = vectors.embed_query(search.persona.pk, texts) if by_meaning and query.text else None
    pool = gather(query, embedded, search.audience, zone, search.limits)
    if not pool.candidates:
        return None
    features, evidence = describe(pool, query, embedded, zone)
    has_vectors = np.isfinite(evidence.cosines).mean() > 0.5
    situations = ranker.situations(is_dialogue=query.is_dialogue, has_vectors=bool(has_vectors))
    return Described(query, pool, features, evidence, situations)
