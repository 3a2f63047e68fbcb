"""Channels and the order of their messages."""

from collections.abc import Sequence
from zoneinfo import ZoneInfo

from django.db.models import QuerySet
from django.utils import timezone

from channels_app import events, live
from channels_app.keys import CONSOLE, Key
from channels_app.models import Attachment, Channel, Message
from channels_app.signals import message_stored
from personas.config import options_for
from personas.errors import Invalid, NotFound
from personas.models import Persona
from personas.options import Options


def _keyed(persona: Persona, key: Key) -> QuerySet[Channel]:
    return persona.channels.filter(platform=key.platform, external_id=key.id)


def find_channel(persona: Persona, key: Key) -> Channel | None:
    return _keyed(persona, key).first()


def get_channel(persona: Persona, key: Key) -> Channel:
    channel = find_channel(persona, key)
    if channel is None:
        raise NotFound(f"{persona.slug!r} has no channel {str(key)!r}.")
    return channel


def lock_channel(persona: Persona, key: Key, kind: str) -> Channel:
    """Get or make the channel, and hold it until the transaction ends."""
    locked = _keyed(persona, key).select_for_update(no_key=True)
    channel = locked.first()
    if channel is None:
        # What invented speakers say in the console must not reach real chats.
        is_real_group = kind == Channel.Kind.GROUP and key.platform != CONSOLE
        privacy = options_for(persona.pk).group_privacy if is_real_group else Channel.Privacy.MEMBERS
        new = Channel(persona=persona, platform=key.platform, external_id=key.id, kind=kind, privacy=privacy)
        Channel.objects.bulk_create([new], ignore_conflicts=True)
        channel = locked.get()
    check_kind(channel, kind)
    return channel


def check_kind(channel: Channel | None, kind: str) -> None:
    """Changing a channel's kind would change who may hear what was said there."""
    if channel and channel.kind != kind:
        raise Invalid(f"{channel.key} is a {channel.kind} chat, not a {kind} chat. Give each its own id.", field="kind")


def zone_of(channel: Channel | None, options: Options) -> ZoneInfo:
    return ZoneInfo((channel and channel.time_zone) or options.time_zone)


def append(channel: Channel, message: Message, attachments: Sequence[Attachment] = ()) -> None:
    """Store a message at the end of a locked channel, along with any change to the channel, and tell who listens."""
    channel.last_position += 1
    channel.last_message_at = timezone.now()
    channel.save()
    message.channel, message.position = channel, channel.last_position
    message.save()
    for attachment in attachments:
        attachment.message = message
    Attachment.objects.bulk_create(attachments)
    message_stored.send(Message, message=message)
    events.record(events.Kind.MESSAGE, channel.persona_id, message.pk)
    live.announce_messages(channel)


def recent_messages(channel: Channel, *, upto: int, at_least: int) -> list[Message]:
    """Oldest first. The start moves in blocks, so that consecutive prompts share a prefix that providers can cache."""
    block = max(at_least * 2 // 3, 1)
    start = max(upto - at_least, 0) // block * block
    messages = channel.messages.select_related("sender__person", "reply_to", "delivery")
    recent = list(messages.filter(position__gt=start, position__lte=upto).order_by("position"))
    if start == 0:
        recent[:0] = reversed(messages.filter(position=None).order_by("-time", "-id")[:at_least])
    return recent


def change_settings(channel: Channel, **changes: str) -> Channel:
    """Only these fields are written: saving the whole row could wind back a position that a message has just taken."""
    if changes.get("privacy") == Channel.Privacy.OPEN and channel.kind != Channel.Kind.GROUP:
        raise Invalid("Only a group can be open.", field="privacy")
    Channel.objects.filter(pk=channel.pk).update(**changes)
    channel.refresh_from_db()
    return channel
