from celery import shared_task

from memory import lore
from memory.consolidation import service
from memory.search import vectors


@shared_task
def embed(persona_id: int) -> None:
    vectors.embed_missing(persona_id)


@shared_task
def embed_lore() -> None:
    lore.embed_missing()


@shared_task
def tend(channel_id: int) -> None:
    service.tend(channel_id)


@shared_task
def sweep_up() -> None:
    for persona_id in vectors.personas_with_work():
        embed.apply_async((persona_id,), expires=10)
    for channel_id in service.due_channels():
        tend.apply_async((channel_id,), expires=10)
    embed_lore.apply_async(expires=10)
