from collections.abc import Callable, Sequence
from uuid import UUID

from django.db import transaction

from channels_app import chats
from channels_app.history import Past, store_history
from channels_app.keys import Key
from memory.locks import hold_off_forgetting
from memory.search import index
from personas.models import Persona

BATCH = 500


def add_history(
    persona: Persona,
    key: Key,
    kind: str,
    past: Sequence[Past],
    on_progress: Callable[[int], object] = lambda done: None,
    import_id: UUID | None = None,
) -> int:
    """Store and index past messages, a batch to a transaction so that live ones are not held up. Returns how many."""
    past, added = sorted(past, key=lambda each: each.time), 0
    for start in range(0, len(past), BATCH):
        with transaction.atomic():
            hold_off_forgetting(persona.pk)
            channel = chats.lock_channel(persona, key, kind)
            messages = store_history(channel, past[start : start + BATCH], import_id)
            index.add_messages(channel, messages)
        added += len(messages)
        on_progress(min(start + BATCH, len(past)))
    return added
