"""Recall: the best messages and memories for a text, with no model call."""

from dataclasses import dataclass

import numpy as np
from django.db.models import Q, QuerySet
from django.db.models.functions import Lower

from athena.core.statements import prepared
from channels_app.models import Message
from memory import store
from memory.audience import Audience
from memory.models import Fact, Memory
from memory.search import ranker
from memory.search.index import MESSAGE
from memory.search.relevance import is_relevant
from memory.search.request import Search, find_candidates

FACTS_FOLLOWED = 3
FACTS_IN_A_HOP = 3


@dataclass(frozen=True)
class Hit:
    item: Message | Memory
    score: float

    @property
    def kind(self) -> str:
        return MESSAGE if isinstance(self.item, Message) else self.item.kind


def recall(search: Search, *, relevant_only: bool = False, weights: ranker.Weights | None = None) -> list[Hit]:
    found = find_candidates(search)
    if found is None:
        return []
    scores = ranker.score(found.features, found.situations, weights)
    order = np.argsort(-scores, kind="stable")
    if relevant_only:
        is_local = search.embedding.is_local
        order = order[is_relevant(found, search.now.date(), is_local_embedder=is_local)[order]]
    best = [(found.pool.candidates[number], float(scores[number])) for number in order[: search.limits.wanted]]
    message_ids = [each.message_id for each, _ in best if each.message_id]
    messages = {message.pk: message for message in _messages(message_ids)} if message_ids else {}
    memories = {memory.pk: memory for memory in store.load(each.memory_id for each, _ in best if each.memory_id)}
    hits = []
    for each, score in best:
        if each.message_id in messages:
            hits.append(Hit(messages[each.message_id], score))
        elif each.memory_id in memories:
            hits.append(Hit(memories[each.memory_id], score))
    return _with_one_hop(hits, search)[: search.limits.wanted]


@prepared
def _messages(ids: list[int]) -> QuerySet[Message]:
    return Message.objects.select_related("channel").filter(pk__any=ids)


def _with_one_hop(hits: list[Hit], search: Search) -> list[Hit]:
    """After "Ann | sister | Bea" comes what is true of Bea, and after an old fact the one that superseded it."""
    listed = {hit.item.pk for hit in hits if isinstance(hit.item, Memory)}
    result, followed = [], 0
    for hit in hits:
        result.append(hit)
        if isinstance(fact := hit.item, Fact) and (followed := followed + 1) <= FACTS_FOLLOWED:
            for neighbour in _linked_to(fact, search.audience).exclude(pk__in=listed)[:FACTS_IN_A_HOP]:
                listed.add(neighbour.pk)
                result.append(Hit(neighbour, hit.score))
    return result


def _linked_to(fact: Fact, audience: Audience) -> QuerySet[Fact]:
    linked = Q(start=fact.value.lower()) | Q(end=fact.subject.lower())
    if fact.superseded_by_id:
        linked |= Q(subject=fact.subject, person=fact.person_id, relation__iexact=fact.relation)
    facts = audience.narrow(Fact.objects.select_related("channel", "superseded_by"))
    return facts.alias(start=Lower("subject"), end=Lower("value")).filter(linked, superseded_by=None).order_by("-pk")
