"""The one way in and the one way out for a memory, so that its origins, sources and index entry always agree."""

from collections.abc import Collection, Iterable, Sequence
from typing import Any

from django.db import transaction
from django.db.models import QuerySet

from memory.models import LAYERS, NEWCOMER, Entry, Fact, Memory
from memory.search import index

Kind = Memory.Kind
# What consolidation writes, and so what she can merge or let go there.
CONSOLIDATED = (Kind.EPISODE, Kind.FACT, Kind.RELATIONSHIP, Kind.TIE, Kind.DEEP, Kind.HABIT, Kind.DIARY, Kind.INTEREST)
LEARNED = (Kind.NICKNAME, Kind.SLANG, Kind.STYLE)  # it writes these too
_INDEXED = {*CONSOLIDATED, Kind.SLANG, Kind.NOTE, Kind.PASSAGE} - {Kind.HABIT}


@transaction.atomic
def keep(memory: Memory, *, sources: Collection[int] = (), drawn_from: Sequence[Memory] = ()) -> None:
    """`sources` are ids of messages. It also inherits the sources and origins of the memories that it draws on."""
    memory.kind = next(kind for kind, layer in LAYERS.items() if isinstance(memory, layer))
    memory.text = memory.wording()
    inherited = {origin for earlier in drawn_from for origin in earlier.origins if origin > 0}  # not a document
    memory.origins = sorted({*memory.origins, *inherited, *filter(None, [memory.channel_id])})
    memory.save()
    earlier_sources = Memory.sources.through.objects.filter(memory__in=[earlier.pk for earlier in drawn_from])
    memory.sources.add(*sources, *earlier_sources.values_list("message", flat=True))
    add_to_index([memory])


def add_to_index(memories: Iterable[Memory]) -> None:
    index.add_memories(
        each for each in memories if each.kind in _INDEXED and getattr(each, "key", "").lower() != NEWCOMER
    )


@transaction.atomic
def discard(persona_id: int, memory_ids: Iterable[int]) -> None:
    memory_ids = list(memory_ids)
    # A fact that is dropped from the middle of its history must not make the one before it true again.
    for fact_id in Fact.objects.filter(pk__in=memory_ids).values_list("pk", flat=True):
        successor, since = Fact.objects.values_list("superseded_by", "superseded_by__true_from").get(pk=fact_id)
        Fact.objects.filter(superseded_by=fact_id).update(superseded_by=successor, true_until=since)
    index.remove(persona_id, Entry.objects.filter(memory__in=memory_ids))
    Memory.objects.filter(pk__in=memory_ids).delete()


def with_layers(memories: QuerySet[Memory]) -> QuerySet[Memory]:
    return memories.select_related(
        "channel", "fact__superseded_by", *(str(layer._meta.model_name) for layer in LAYERS.values())
    )


def load(memory_ids: Iterable[int]) -> list[Memory]:
    """Each in its layer, in the order given."""
    ids = list(memory_ids)
    found = {memory.pk: memory for memory in with_layers(Memory.objects.filter(pk__in=ids))}
    return [in_its_layer(found[pk]) for pk in ids if pk in found]


def in_its_layer(memory: Memory) -> Memory:
    """The Fact, Episode or other row that a Memory stands for."""
    layer = LAYERS[memory.kind]
    return memory if isinstance(memory, layer) else getattr(memory, str(layer._meta.model_name))


def fields_of_its_layer(memory: Memory) -> dict[str, Any]:
    row = in_its_layer(memory)
    own = [field for field in row._meta.local_fields if not field.primary_key and field.name != "terms"]
    return {field.name: field.value_from_object(row) for field in own}
