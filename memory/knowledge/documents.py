"""Storing a document's passages, limiting it to some chats, and deleting it."""

from collections.abc import Sequence

from django.db import transaction

from athena.core import sql
from athena.core.text import storable
from memory import store
from memory.locks import hold_off_forgetting
from memory.models import Document, Passage


@sql.transaction()
def fill(document: Document, texts: Sequence[str], channels: list[str] | None) -> None:
    """All at once, so that she never has half of the old and half of the new."""
    _empty(document)
    document.channels = channels
    document.save(update_fields=["channels"])
    shared = {
        "persona_id": document.persona_id,
        "document": document,
        "kind": Passage.KIND,
        "origins": document.origins,
    }
    store.add_to_index([Passage.objects.create(text=storable(text), **shared) for text in texts])


@transaction.atomic
def limit(document: Document, channels: list[str] | None) -> None:
    """None opens it. Its passages are indexed afresh only if it becomes open, or stops being so."""
    if (document.channels is None) == (channels is None):
        Document.objects.filter(pk=document.pk).update(channels=channels)
    else:
        fill(document, list(document.passages.order_by("pk").values_list("text", flat=True)), channels)


@transaction.atomic
def delete(document: Document) -> None:
    _empty(document)
    document.delete()


def _empty(document: Document) -> None:
    hold_off_forgetting(document.persona_id)
    list(Document.objects.select_for_update().filter(pk=document.pk))
    store.discard(document.persona_id, document.passages.values_list("pk", flat=True))
