"""Finding the part of her lore that the talk is about. It comes from her files, so it is open to every audience."""

import logging
import re
from collections import Counter
from collections.abc import Callable, Sequence
from contextlib import suppress
from dataclasses import dataclass
from functools import lru_cache

import numpy as np
from django.db.models import QuerySet

from athena.core import sql
from athena.llm import local_embedder
from athena.llm.embedders import Vectors, embedder_for
from memory.search import vectors
from memory.search.terms import telling_terms
from personas.errors import AthenaError
from personas.lore.activation import Line
from personas.lore.entries import BookEntry
from personas.lore.selection import EntryInBook, choose
from personas.models import LoreEntry, Persona

MOST_BY_MEANING = MOST_BY_WORDS = 2
LEAD = 0.12  # of an entry's cosine with the talk, over its cosine with small talk
BATCH = 32

_STOCK = "SELECT embedder, max(id), count(*) FROM personas_loreentry WHERE persona_id = %(id)s GROUP BY embedder"

logger = logging.getLogger(__name__)


@dataclass(frozen=True)
class LoreIndex:
    entries: list[EntryInBook]
    budgets: dict[str, int]
    vectors: dict[int, Vectors]  # by place in `entries`
    words: dict[str, list[int]]  # the rare ones of lore.md, with the sections that hold each


def ask_stock(persona_id: int) -> sql.Pending[sql.Rows]:
    """Enough about her entries to tell whether they have changed."""
    return sql.query(_STOCK, list, id=persona_id)


def called_for(
    persona: Persona,
    stock: sql.Rows,
    talk: Sequence[Line],
    *,
    unread: int,
    tokens: int,
    small_talk: Sequence[str],
    fill: Callable[[str], str],
) -> list[BookEntry]:
    persona_id = persona.pk
    if not stock:
        return []
    embedder = embedder_for(persona_id)
    embedded = sum(count for name, _, count in stock if name == embedder.name)
    known = _index_of(persona_id, embedder.name, max(latest for _, latest, _ in stock), embedded)
    # Her name is all over her lore, and calling her by it says nothing of the subject.
    names = "|".join(map(re.escape, sorted(persona.names, key=len, reverse=True)))
    asked = re.sub(
        f"(?<![a-z])(?:{names})(?![a-z])", "", "\n".join(line.text for line in talk[-max(unread, 1) :]), flags=re.I
    )
    related, terms = list[int](), telling_terms(asked[:4000])
    votes = Counter(at for term in terms for at in known.words.get(term, ()))
    if known.vectors and terms and tokens:
        with suppress(AthenaError, ValueError):  # with no embedder, keys and words still work
            wanted = embedder.embed([asked], seconds=5)[0] - embedder.mean_of(small_talk)
            leads = Counter({at: float(vector @ wanted) for at, vector in known.vectors.items()})
            related = [at for at, lead in leads.most_common(MOST_BY_MEANING) if lead >= LEAD]
    related += [at for at, _ in votes.most_common(MOST_BY_WORDS) if at not in related]
    return choose(known.entries, talk, unread=unread, related=related, tokens=tokens, budgets=known.budgets, fill=fill)


def missing(persona_id: int) -> QuerySet[LoreEntry]:
    return LoreEntry.objects.filter(persona=persona_id).exclude(embedder=embedder_for(persona_id).name)


def embed_missing(persona_id: int) -> None:
    """One batch."""
    with vectors.working_on(persona_id) as lease:
        embedder, waiting = embedder_for(persona_id), missing(persona_id).defer("vector")
        if lease and (rows := list(waiting[:BATCH])):
            if embedder.profile is None:
                local_embedder.install(logger.info)
            texts = [f"{', '.join(row.entry['keys'][:10])}\n{row.entry['content']}" for row in rows]
            for row, vector in zip(rows, embedder.embed(texts), strict=True):
                waiting.filter(pk=row.pk).update(vector=vector.tobytes(), embedder=embedder.name)
            lease.row().update(error="", failures=0, retry_at=None)


@lru_cache(maxsize=8)
def _index_of(persona_id: int, embedder: str, latest: int, embedded: int) -> LoreIndex:
    """The last two arguments say when it has changed."""
    rows = list(LoreEntry.objects.filter(persona=persona_id).order_by("pk"))
    entries = [EntryInBook(BookEntry(**row.entry), row.book) for row in rows]
    holders: dict[str, list[int]] = {}
    for at, each in enumerate(entries):
        for term in telling_terms(each.entry.content) if each.entry.is_section else ():
            holders.setdefault(term, []).append(at)
    return LoreIndex(
        entries,
        {row.book: row.book_tokens for row in rows},
        {
            at: np.frombuffer(row.vector or b"", np.float32)
            for at, row in enumerate(rows)
            if row.embedder == embedder and not row.entry["is_constant"]
        },
        {term: places for term, places in holders.items() if len(places) <= 2},
    )
