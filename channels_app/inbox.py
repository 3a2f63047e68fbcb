"""Storing a message that someone sent, exactly once."""

import uuid
from collections.abc import Sequence
from dataclasses import dataclass
from datetime import datetime

from django.db import transaction
from django.utils import timezone

from channels_app import chats, people, tombstones
from channels_app.keys import Key
from channels_app.models import Attachment, Channel, Message, Transport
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


@transaction.atomic
def receive(persona: Persona, incoming: Incoming) -> tuple[Message | None, bool]:
    """Return the message, and whether it is new. One that was forgotten is None."""
    channel = chats.lock_channel(persona, incoming.channel, incoming.kind)
    if seen := channel.messages.filter(external_id=incoming.id).first():
        return seen, False
    if tombstones.laid(persona.pk, [tombstones.of_message(channel.key, incoming.id)]):
        transaction.set_rollback(True)  # the channel itself may have been forgotten, and must not come back
        return None, False
    sender = people.meet(
        persona_id=persona.pk,
        key=Key(channel.platform, incoming.sender_id),
        name=incoming.sender_name,
        is_bot=incoming.sender_is_bot,
    )
    people.join(channel, [sender])
    channel.transport, channel.is_turn_based = incoming.transport, incoming.is_turn_based
    channel.name = channel.name if incoming.channel_name is None else incoming.channel_name
    channel.topic = channel.topic if incoming.channel_topic is None else incoming.channel_topic
    message = Message(
        external_id=incoming.id,
        sender=sender,
        sender_name=incoming.sender_name or sender.person.name,
        text=incoming.text,
        time=incoming.time or timezone.now(),
        reply_to=(incoming.reply_to and _quoted(channel, incoming.reply_to)) or _saying(channel, incoming.quoted_text),
        encrypted_context=incoming.encrypted_context,
        mentions_persona=incoming.mentions_persona,
    )
    chats.append(channel, message, incoming.attachments)
    return message, True


def _quoted(channel: Channel, quoted_id: str) -> Message | None:
    """Her own messages can be quoted by the platform's id or by their delivery's."""
    if message := channel.messages.filter(external_id=quoted_id).first():
        return message
    try:
        return channel.messages.filter(delivery=uuid.UUID(quoted_id)).first()
    except ValueError:
        return None


def _saying(channel: Channel, text: str) -> Message | None:
    recent = channel.messages.filter(position__gt=max(channel.last_position - _QUOTES_REACH_BACK, 0))
    return recent.filter(text=text).order_by("position").last() if text else None
