"""One search, from its text to candidates with their features."""

from dataclasses import dataclass, field
from datetime import UTC, datetime
from functools import cached_property

import numpy as np
from django.utils import timezone

from athena.llm.embedders import Vectors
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

    @cached_property
    def query(self) -> Query:
        return read_query(self.text, self.persona, self.audience, today=self.now.date(), asker=self.asker)

    @cached_property
    def embedding(self) -> vectors.QueryEmbedding:
        return vectors.QueryEmbedding(self.persona.pk)

    def embed(self) -> Vectors | None:
        return self.embedding.of(self._texts()) if self.query.text else None

    def get_ready(self) -> None:
        """Starts the slow part on another core, for a caller that has other things to read first."""
        if self.text.strip() and self.query.text:
            self.embedding.begin(self._texts())

    def _texts(self) -> list[str]:
        return list(dict.fromkeys([self.query.text, self.query.focus]))


@dataclass(frozen=True)
class Candidates:
    query: Query
    pool: Pool
    features: dict[str, Column]
    evidence: Evidence
    situations: list[str]


def find_candidates(search: Search, *, by_meaning: bool = True) -> Candidates | None:
    zone, query = search.now.tzinfo or UTC, search.query
    embedded = search.embed() if by_meaning else None
    pool = gather(query, embedded, search.audience, zone, search.limits)
    if not pool.candidates:
        return None
    features, evidence = describe(pool, query, embedded, zone)
    has_vectors = np.isfinite(evidence.cosines).mean() > 0.5
    situations = ranker.situations(is_dialogue=query.is_dialogue, has_vectors=bool(has_vectors))
    return Candidates(query, pool, features, evidence, situations)
