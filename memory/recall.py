"""Recall: the best messages and memories for a text, with no model call."""

from dataclasses import dataclass, replace
from itertools import zip_longest
from typing import Any

import numpy as np

from athena.core import sql
from athena.core.rows import Columns
from channels_app.models import Message
from memory.audience import Audience, may_be_shown
from memory.models import LAYERS, Fact, Memory
from memory.search import ranker
from memory.search.candidates import Candidate
from memory.search.index import MESSAGE
from memory.search.outdated import Correction, ask_corrections
from memory.search.own_words import Scored, ask_own_words
from memory.search.relevance import relevance_of
from memory.search.request import Search, find_candidates

FACTS_FOLLOWED = 3
FACTS_IN_A_HOP = 3
PASSAGES_KEPT = 2

_MESSAGE = Columns(Message, "channel")
_MESSAGES = f"""
SELECT {_MESSAGE} FROM channels_app_message message JOIN channels_app_channel channel ON channel.id = channel_id
WHERE message.id = ANY(%(ids)s)
"""
_LAYERS = {kind: Columns(layer, "channel") for kind, layer in LAYERS.items()}
_LINKED_FACTS = f"""
WHERE {may_be_shown("memory")} AND superseded_by_id IS NULL AND memory.id <> ALL(%(listed)s) AND (
    lower(subject) = lower(%(value)s) OR lower(value) = lower(%(subject)s)
    OR %(is_superseded)s AND subject = %(subject)s AND lower(relation) = lower(%(relation)s)
        AND person_id IS NOT DISTINCT FROM %(person)s
) ORDER BY memory.id + 0 DESC LIMIT {FACTS_FOLLOWED * FACTS_IN_A_HOP}
"""


@dataclass(frozen=True)
class Hit:
    item: Message | Memory
    score: float
    until: str = ""  # for a message whose fact has been superseded
    is_correction: bool = False  # of a message that follows it

    @property
    def kind(self) -> str:
        return MESSAGE if isinstance(self.item, Message) else self.item.kind


def recall(search: Search, *, relevant_only: bool = False, weights: ranker.Weights | None = None) -> list[Hit]:
    """`relevant_only` is for a turn: weak results are dropped, and the asker's own words are added to those wanted."""
    asked_own = ask_own_words(search) if relevant_only else sql.Pending(Scored)
    best, limits = _rank(search, relevant_only, weights), search.limits
    own = [Hit(*each) for each in asked_own.get()]
    takes_facts = not limits.kinds or Fact.KIND in limits.kinds
    lines = [*(each.message_id for each, _ in best if each.message_id), *(hit.item.pk for hit in own)]
    corrections = ask_corrections(lines, search.audience, with_sources=not takes_facts)
    items = _load([each for each, _ in best])
    hits = [Hit(items[key], score) for each, score in best if (key := (each.message_id, each.memory_id)) in items]
    hits = _with_one_hop(hits, search.audience)[: limits.wanted]
    # In turns, so that a small budget cuts both lists short and drops neither.
    hits = [hit for pair in zip_longest(hits, own) for hit in pair if hit]
    return _corrected(hits, corrections.get(), takes_facts=takes_facts)[: limits.wanted + len(own)]


def as_hits(messages: list[Message], audience: Audience) -> list[Hit]:
    """Unranked and in the order given, with the outdated ones marked."""
    newer = ask_corrections([each.pk for each in messages], audience).get()
    return [Hit(each, 0, newer[each.pk][0].until if each.pk in newer else "") for each in messages]


def _rank(search: Search, relevant_only: bool, weights: ranker.Weights | None) -> list[tuple[Candidate, float]]:
    found = find_candidates(search)
    if found is None:
        return []
    scores = ranker.score(found.features, found.situations, weights)
    order = np.argsort(-scores, kind="stable")
    is_passage = np.array([each.kind == Memory.Kind.PASSAGE for each in found.pool.candidates], dtype=bool)
    if relevant_only or is_passage.any():
        relevance = relevance_of(found, search.now.date(), is_local_embedder=search.embedding.is_local)
        order = order[relevance.enough[order]] if relevant_only else order
        # Else a question that is often asked would crowd out its answer with the earlier askings and their neighbours.
        passages = order[(is_passage & relevance.strong)[order]][:PASSAGES_KEPT]
        order = np.array(list(dict.fromkeys([*order[:PASSAGES_KEPT], *passages, *order])), dtype=int)
    ranked = ((found.pool.candidates[number], float(scores[number])) for number in order)
    return [(each, score) for each, score in ranked if each.is_within][: search.limits.wanted]


def _corrected(hits: list[Hit], corrections: dict[int, list[Correction]], *, takes_facts: bool) -> list[Hit]:
    """Each item once, and an outdated message after what corrects it."""
    listed: dict[Message | Memory, Hit] = {}
    for hit in hits:
        newer = corrections.get(hit.item.pk, []) if isinstance(hit.item, Message) else []
        for item in filter(None, (each.fact if takes_facts else each.source for each in newer)):
            listed[item] = replace(listed.get(item) or Hit(item, hit.score), is_correction=True)
        listed.setdefault(hit.item, replace(hit, until=newer[0].until) if newer else hit)
    return list(listed.values())


def _load(candidates: list[Candidate]) -> dict[tuple[int | None, int | None], Message | Memory]:
    """By the ids of a message and of a memory, of which one is None."""
    asked: list[sql.Pending[Any]] = []
    for kind in {each.kind for each in candidates}:
        ids = [each.message_id or each.memory_id for each in candidates if each.kind == kind]
        if kind == MESSAGE:
            asked.append(sql.query(_MESSAGES, _MESSAGE.all, ids=ids))
        else:
            asked.append(_ask_layer(kind, "WHERE memory.id = ANY(%(ids)s)", ids=ids))
    items = (item for each in asked for item in each.get())
    return {(item.pk, None) if isinstance(item, Message) else (None, item.pk): item for item in items}


def _ask_layer(kind: str, where: str, **parameters: Any) -> sql.Pending[list[Memory]]:
    layer = LAYERS[kind]._meta
    text = f"""
    SELECT {_LAYERS[kind]} FROM {layer.db_table} {layer.model_name}
    JOIN memory_memory memory ON memory.id = memory_ptr_id
    LEFT JOIN channels_app_channel channel ON channel.id = memory.channel_id {where}
    """
    return sql.query(text, _LAYERS[kind].all, **parameters)


def _with_one_hop(hits: list[Hit], audience: Audience) -> list[Hit]:
    """After "Ann | sister | Bea" comes what is true of Bea, and after an old fact the one that superseded it."""
    listed = {hit.item.pk for hit in hits if isinstance(hit.item, Memory)}
    facts = [hit.item for hit in hits if isinstance(hit.item, Fact)][:FACTS_FOLLOWED]
    linked: dict[object, sql.Pending[list[Memory]]] = {
        fact: _ask_linked(fact, list(listed), audience) for fact in facts
    }
    result = []
    for hit in hits:
        neighbours = [each for each in linked[hit.item].get() if each.pk not in listed] if hit.item in linked else []
        result += [hit, *(Hit(each, hit.score) for each in neighbours[:FACTS_IN_A_HOP])]
        listed.update(each.pk for each in neighbours[:FACTS_IN_A_HOP])
    return result


def _ask_linked(fact: Fact, listed: list[int], audience: Audience) -> sql.Pending[list[Memory]]:
    edge = {"subject": fact.subject, "relation": fact.relation, "value": fact.value, "person": fact.person_id}
    is_superseded = fact.superseded_by_id is not None
    return _ask_layer(
        Fact.KIND, _LINKED_FACTS, listed=listed, is_superseded=is_superseded, **edge, **audience.parameters
    )
