from contextlib import suppress

from celery import shared_task

from athena.core.queue import enqueue
from memory import lore
from memory.consolidation import service
from memory.search import vectors
from personas.errors import AthenaError


@shared_task
def embed(persona_id: int) -> None:
    vectors.embed_missing(persona_id)


@shared_task
def embed_lore(persona_id: int) -> None:
    lore.embed_missing(persona_id)


@shared_task
def tend(channel_id: int) -> None:
    service.tend(channel_id)


def enqueue_those_due() -> None:
    for space in vectors.unoccupied_spaces():
        with suppress(AthenaError):  # her embedder's key cannot be read, which the first task reports
            if vectors.has_work(space):
                enqueue(embed.name, [space.pk], expires=10)
            if lore.missing(space.pk).exists():
                enqueue(embed_lore.name, [space.pk], expires=10)
    for channel_id in service.due_channels():
        enqueue(tend.name, [channel_id], expires=10)
