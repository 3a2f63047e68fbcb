"""One search, from its text to candidates with their features."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from datetime import UTC, datetime
from functools import cached_property

import numpy as np
from django.utils import timezone

from athena.llm.embedders import Vectors
from memory.audience import Audience
from memory.search import ranker
from memory.search.candidates import Limits, Pool, gather
from memory.search.features import Column, Evidence, describe
from memory.search.query import Query, Utterances, read_query
from memory.search.terms import subject_terms
from memory.search.vectors import QueryEmbedding
from personas.models import Persona


@dataclass(frozen=True)
class Search:
    persona: Persona
    audience: Audience
    text: str
    now: datetime = field(default_factory=timezone.now)  # in the chat's time zone, for "yesterday"
    asker: int | None = None
    limits: Limits = field(default_factory=Limits)
    earlier: Sequence[int] = ()  # the stored messages that are the lines of `text` before its last

    @cached_property
    def utterances(self) -> Utterances:
        return Utterances(self.text, self.persona.names)

    @cached_property
    def query(self) -> Query:
        return read_query(self.utterances, self.audience, today=self.now.date(), asker=self.asker)

    @cached_property
    def embedding(self) -> QueryEmbedding:
        return QueryEmbedding(self.persona.pk, self.earlier)

    @cached_property
    def vectors(self) -> Vectors | None:
        """Of the whole text, and of its latest line."""
        return self.embedding.of(self._texts()) if self.query.text else None

    @property
    def is_small_talk(self) -> bool:
        """It names no subject and no day, so nothing that is stored can be relevant to it."""
        return not (self.text.strip() and (any(self.query.subjects) or self.query.spans))

    def get_ready(self) -> None:
        """Starts the slow part on another core, for a caller that has other things to read first."""
        lines = self.utterances.lines
        self.embedding.begin(lines[-1:] if any(map(subject_terms, lines)) else [])  # as a rule, the query's focus

    def _texts(self) -> list[str]:
        """Earlier lines that are stored have vectors already."""
        return [self.query.focus] if self.earlier else list(dict.fromkeys([self.query.text, self.query.focus]))


@dataclass(frozen=True)
class Candidates:
    query: Query
    pool: Pool
    features: dict[str, Column]
    evidence: Evidence
    situations: list[str]


def find_candidates(search: Search, *, by_meaning: bool = True) -> Candidates | None:
    zone, query = search.now.tzinfo or UTC, search.query
    pool = gather(query, lambda: search.vectors if by_meaning else None, search.audience, zone, search.limits)
    if not pool.candidates:
        return None
    features, evidence = describe(pool, query, search.vectors if by_meaning else None, zone)
    has_vectors = np.isfinite(evidence.cosines).mean() > 0.5
    situations = ranker.situations(is_dialogue=query.is_dialogue, has_vectors=bool(has_vectors))
    return Candidates(query, pool, features, evidence, situations)
