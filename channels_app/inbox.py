"""Storing messages that people sent, each exactly once."""

import uuid
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from datetime import datetime
from functools import cache

from django.db import transaction
from django.db.models import QuerySet
from django.utils import timezone

from athena.core.statements import first, prepared
from channels_app import chats, people, tombstones
from channels_app.keys import Key
from channels_app.models import Attachment, Channel, Identity, Message, Transport
from personas.models import Persona

_QUOTES_REACH_BACK = 500


@dataclass(frozen=True)
class Incoming:
    channel: Key
    kind: str
    id: str
    sender_id: str
    sender_name: str
    text: str
    sender_is_bot: bool = False
    time: datetime | None = None
    reply_to: str | None = None
    mentions_persona: bool = False
    channel_name: str | None = None
    channel_topic: str | None = None
    transport: str = Transport.OUTBOX
    quoted_text: str = ""
    encrypted_context: str = ""
    is_turn_based: bool = False
    attachments: Sequence[Attachment] = ()


def store(persona: Persona, batch: Sequence[Incoming]) -> list[tuple[Message | None, bool]]:
    """Messages of one channel, in the caller's transaction. Returns each, and whether it is new.

    One that was forgotten is None. `mind.ingest` calls this, and then indexes them and decides whether they wake her.
    """
    key = batch[0].channel
    stones = {each.id: tombstones.of_message(key, each.id) for each in batch}
    channel = chats.lock_channel(persona, key, batch[0].kind)
    known = {each.external_id: each for each in _with_ids(channel.pk, list(stones))}
    forgotten = tombstones.laid(persona.pk, stones.values())
    new: dict[str, Incoming] = {}
    for each in batch:
        chats.check_kind(channel, each.kind)
        if each.id not in known and stones[each.id] not in forgotten:
            new.setdefault(each.id, each)
    if not new and not known:
        transaction.set_rollback(True)  # the channel itself may have been forgotten, and must not come back
    known |= {message.external_id: message for message in _store(channel, list(new.values()))}
    return [(known.get(each.id), new.pop(each.id, None) is not None) for each in batch]


def _store(channel: Channel, batch: list[Incoming]) -> Iterator[Message]:
    @cache
    def meet(sender_id: str, name: str, is_bot: bool) -> Identity:
        key = Key(channel.platform, sender_id)
        return people.meet(persona_id=channel.persona_id, key=key, name=name, is_bot=is_bot)

    senders = [(each.sender_id, each.sender_name, each.sender_is_bot) for each in batch]
    # In one order for everyone, so that two channels meeting the same people cannot deadlock.
    people.join(channel, [meet(*sender) for sender in sorted(dict.fromkeys(senders), key=lambda each: each[0])])
    pending: list[tuple[Message, Sequence[Attachment]]] = []
    for incoming, sender in zip(batch, senders, strict=True):
        if incoming.reply_to or incoming.quoted_text:  # what it quotes may be among those pending
            yield from chats.append(channel, pending)
            pending = []
        channel.transport, channel.is_turn_based = incoming.transport, incoming.is_turn_based
        channel.name = channel.name if incoming.channel_name is None else incoming.channel_name
        channel.topic = channel.topic if incoming.channel_topic is None else incoming.channel_topic
        pending.append((_as_message(channel, incoming, meet(*sender)), incoming.attachments))
    yield from chats.append(channel, pending)


def _as_message(channel: Channel, incoming: Incoming, sender: Identity) -> Message:
    return Message(
        external_id=incoming.id,
        sender=sender,
        sender_name=incoming.sender_name or sender.person.name,
        text=incoming.text,
        time=incoming.time or timezone.now(),
        reply_to=(incoming.reply_to and _quoted(channel, incoming.reply_to)) or _saying(channel, incoming.quoted_text),
        encrypted_context=incoming.encrypted_context,
        mentions_persona=incoming.mentions_persona,
    )


@prepared
def _with_ids(channel_id: int, ids: list[str]) -> QuerySet[Message]:
    return Message.objects.filter(channel=channel_id, external_id__any=ids)


def _quoted(channel: Channel, quoted_id: str) -> Message | None:
    """Her own messages can be quoted by the platform's id or by their delivery's."""
    if message := first(_with_ids(channel.pk, [quoted_id])):
        return message
    try:
        delivery_id = uuid.UUID(quoted_id)
    except ValueError:
        return None
    # Retention leaves the id of an old delivery behind, under this name.
    return (
        channel.messages.filter(delivery=delivery_id).first()
        or channel.messages.filter(pruned_delivery=delivery_id).first()
    )


def _saying(channel: Channel, text: str) -> Message | None:
    if not text:
        return None
    recent = channel.messages.filter(position__gt=max(channel.last_position - _QUOTES_REACH_BACK, 0))
    return recent.filter(text=text).order_by("position").last()
