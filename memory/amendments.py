"""Changing a stored message: an edit, a transcript or a picture's description. Search follows the change."""

from collections.abc import Iterator
from contextlib import contextmanager

from django.db import transaction

from athena.core.text import storable
from channels_app import chats, events
from channels_app.captions import caption_for
from channels_app.keys import MAX_TEXT
from channels_app.models import Channel, Message
from memory import store
from memory.locks import hold_off_forgetting
from memory.models import StyleExample
from memory.search import index


@contextmanager
def amending(channel: Channel, **which: object) -> Iterator[Message | None]:
    """Change its text or its attachments inside this. It is None if the channel has no such message any more."""
    with transaction.atomic():
        hold_off_forgetting(channel.persona_id)
        locked = chats.ask_channel(channel.persona, channel.key, locks=True).get()
        message = locked.messages.filter(**which).first() if locked else None
        yield message
        if message:
            message.text = storable(message.text[:MAX_TEXT])
            message.caption = caption_for(message, list(message.attachments.defer("content")))
            message.save(update_fields=["text", "caption", "is_edited"])
            index.rewrite(message)
            events.record(events.Kind.ATTENTION, channel.persona_id, message.pk)


def edit(channel: Channel, message_id: str, text: str) -> None:
    """Its sender has changed it. That does not wake her."""
    with amending(channel, external_id=message_id, sender__isnull=False, act="") as message:
        if message and text.strip() and text != message.text:
            message.text, message.is_edited = text, True
            copies = StyleExample.objects.filter(sources=message)  # they hold its old words exactly
            store.discard(channel.persona_id, copies.values_list("pk", flat=True))
