"""Channels and the order of their messages."""

from collections.abc import Sequence
from zoneinfo import ZoneInfo

from django.db.models import QuerySet
from django.utils import timezone

from athena.core.statements import first, insert, prepared, update
from athena.core.text import estimate_tokens
from channels_app import events, live
from channels_app.keys import CONSOLE, Key
from channels_app.models import Attachment, Channel, Message
from personas.config import options_for
from personas.errors import Invalid, NotFound
from personas.models import Persona
from personas.options import Options

RECENT_TOKENS = 1300
_TOKENS_A_LINE = 7  # its time and speaker


@prepared
def _keyed(persona_id: int, platform: str, external_id: str, *, locks: bool) -> QuerySet[Channel]:
    rows = Channel.objects.filter(persona=persona_id, platform=platform, external_id=external_id)
    return rows.select_for_update(no_key=True) if locks else rows


def find_channel(persona: Persona, key: Key, *, locks: bool = False) -> Channel | None:
    if channel := first(_keyed(persona.pk, key.platform, key.id, locks=locks)):
        channel.persona = persona
    return channel


def get_channel(persona: Persona, key: Key) -> Channel:
    channel = find_channel(persona, key)
    if channel is None:
        raise NotFound(f"{persona.slug!r} has no channel {str(key)!r}.")
    return channel


def lock_channel(persona: Persona, key: Key, kind: str) -> Channel:
    """Get or make the channel, and hold it until the transaction ends."""
    while (channel := find_channel(persona, key, locks=True)) is None:
        # What invented speakers say in the console must not reach real chats.
        is_real_group = kind == Channel.Kind.GROUP and key.platform != CONSOLE
        privacy = options_for(persona.pk).group_privacy if is_real_group else Channel.Privacy.MEMBERS
        new = Channel(persona=persona, platform=key.platform, external_id=key.id, kind=kind, privacy=privacy)
        insert([new], unless_there=True)
    check_kind(channel, kind)
    return channel


def check_kind(channel: Channel | None, kind: str) -> None:
    """Changing a channel's kind would change who may hear what was said there."""
    if channel and channel.kind != kind:
        raise Invalid(f"{channel.key} is a {channel.kind} chat, not a {kind} chat. Give each its own id.", field="kind")


def zone_of(channel: Channel | None, options: Options) -> ZoneInfo:
    return ZoneInfo((channel and channel.time_zone) or options.time_zone)


def append(channel: Channel, said: Sequence[tuple[Message, Sequence[Attachment]]]) -> list[Message]:
    """Store messages at the end of a locked channel, along with what they change in it, and tell who listens."""
    messages = [message for message, _ in said]
    if not messages:
        return messages
    for position, message in enumerate(messages, channel.last_position + 1):
        message.channel, message.position = channel, position
    carried = {name: getattr(channel, name) for name in ("name", "topic", "transport", "is_turn_based")}
    update(channel, last_position=messages[-1].position, last_message_at=timezone.now(), **carried)
    insert(messages)
    for message, attachments in said:
        for attachment in attachments:
            attachment.message = message
            attachment.save(force_insert=True)
    events.record_each(events.Kind.MESSAGE, [(channel.persona_id, message.pk) for message in messages])
    live.announce_messages(channel)
    return messages


def recent_messages(channel: Channel, *, upto: int, at_least: int) -> list[Message]:
    """Oldest first, and up to four times `at_least` while they are short.

    The start moves in blocks, so that consecutive prompts share a prefix that providers can cache.
    """
    block = 2 * at_least
    start = max(upto // block - 1, 0) * block
    imported = _imported(channel.pk, most=block) if start == 0 else []
    messages = [*reversed(imported), *_between(channel.pk, start, upto)]
    sizes = [estimate_tokens(message.text) + _TOKENS_A_LINE for message in messages]
    starts = range(0, max(len(messages) - at_least, 0) + 1, at_least)
    return messages[next((each for each in starts if sum(sizes[each:]) <= RECENT_TOKENS), starts[-1]) :]


@prepared
def _between(channel_id: int, start: int, upto: int) -> QuerySet[Message]:
    return _to_be_read(channel_id).filter(position__gt=start, position__lte=upto).order_by("position")


@prepared
def _imported(channel_id: int, *, most: int) -> QuerySet[Message]:
    return _to_be_read(channel_id).filter(position=None).order_by("-time", "-id")[:most]


def _to_be_read(channel_id: int) -> QuerySet[Message]:
    messages = Message.objects.filter(channel=channel_id).select_related("sender", "reply_to", "delivery")
    own = [field.name for field in Message._meta.concrete_fields]
    return messages.only(*own, "delivery__state", "reply_to__sender", "reply_to__sender_name", "reply_to__text")


def change_settings(channel: Channel, **changes: str) -> Channel:
    """Only these fields are written: saving the whole row could wind back a position that a message has just taken."""
    if changes.get("privacy") == Channel.Privacy.OPEN and channel.kind != Channel.Kind.GROUP:
        raise Invalid("Only a group can be open.", field="privacy")
    Channel.objects.filter(pk=channel.pk).update(**changes)
    channel.refresh_from_db()
    return channel
