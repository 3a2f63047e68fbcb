"""Channels and the order of their messages."""

from collections.abc import Sequence
from dataclasses import dataclass
from zoneinfo import ZoneInfo

from django.utils import timezone

from athena.core import sql
from athena.core.rows import Columns, insert, update
from athena.core.text import estimate_tokens
from channels_app import events, live
from channels_app.captions import caption_for
from channels_app.keys import CONSOLE, Key
from channels_app.models import Attachment, Channel, Message
from personas.config import options_for
from personas.errors import Invalid, NotFound
from personas.models import Persona
from personas.options import Options

RECENT_TOKENS = 1300
_TOKENS_A_LINE = 7  # its time and speaker
# Nobody has written, or answered her.
_NOTICES = (Message.Act.JOIN, Message.Act.LEAVE, Message.Act.MUTE, Message.Act.UNMUTE, Message.Act.WITHDRAW)


_CHANNEL = Columns(Channel)
_BY_KEY = f"""
SELECT {_CHANNEL} FROM channels_app_channel channel
WHERE persona_id = %(persona)s AND platform = %(platform)s AND external_id = %(id)s
"""
_MESSAGE = Columns(Message, "sender", "reply_to")
_TO_BE_READ = f"""
SELECT {_MESSAGE}, delivery.state IN ('failed', 'cancelled') FROM channels_app_message message
LEFT JOIN channels_app_identity sender ON sender.id = message.sender_id
LEFT JOIN LATERAL (
    SELECT * FROM channels_app_message WHERE id = message.reply_to_id
    AND (message.sender_id IS NOT NULL OR message.act IN ('react', 'withdraw')) OFFSET 0
) reply_to ON true
LEFT JOIN LATERAL (SELECT state FROM channels_app_delivery WHERE message_id = message.id OFFSET 0) delivery ON true
WHERE message.channel_id = %(channel)s AND message.act <> 'command'
"""
_RECENT = f"""
({_TO_BE_READ} AND message.position IS NULL ORDER BY message.time DESC, message.id DESC LIMIT %(imported)s) UNION ALL
({_TO_BE_READ} AND message.position > %(start)s AND message.position <= %(upto)s)
"""


@dataclass(frozen=True)
class RecentTalk:
    messages: list[Message]
    lost: set[int]  # the ids of her messages that never arrived


def ask_channel(persona: Persona, key: Key, *, locks: bool = False) -> sql.Pending[Channel | None]:
    """With `locks`, it is held until the transaction ends."""

    def as_channel(rows: sql.Rows) -> Channel | None:
        if channel := _CHANNEL.first(rows):
            channel.persona = persona
        return channel

    text = f"{_BY_KEY} FOR NO KEY UPDATE" if locks else _BY_KEY
    return sql.query(text, as_channel, persona=persona.pk, platform=key.platform, id=key.id)


def find_channel(persona: Persona, key: Key) -> Channel | None:
    return ask_channel(persona, key).get()


def get_channel(persona: Persona, key: Key) -> Channel:
    channel = find_channel(persona, key)
    if channel is None:
        raise NotFound(f"{persona.slug!r} has no channel {str(key)!r}.")
    return channel


def lock_channel(persona: Persona, key: Key, kind: str) -> Channel:
    """Get or make the channel, and hold it until the transaction ends."""
    while (channel := ask_channel(persona, key, locks=True).get()) is None:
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
    """Store messages at the end of a locked channel, and tell who listens. Each already has its id."""
    messages = [message for message, _ in said]
    if not messages:
        return messages
    for position, (message, attachments) in enumerate(said, channel.last_position + 1):
        message.channel, message.position = channel, position
        message.caption = caption_for(message, attachments)
    carried = {name: getattr(channel, name) for name in ("name", "topic", "transport", "is_turn_based", "abilities")}
    if heard := [each for each in messages if each.sender and not each.sender.is_bot]:
        carried["last_heard_position"] = heard[-1].position
    if any(each.act not in _NOTICES for each in heard):
        carried |= {"last_heard_at": timezone.now(), "unanswered": 0}
    update(channel, last_position=messages[-1].position, last_message_at=timezone.now(), **carried)
    insert(messages)
    for message, attachments in said:
        for attachment in attachments:
            attachment.message = message
            attachment.save(force_insert=True)
    events.record_each(events.Kind.MESSAGE, [(channel.persona_id, message.pk) for message in messages])
    live.announce_messages(channel)
    return messages


def ask_recent(channel: Channel, *, upto: int, at_least: int) -> sql.Pending[RecentTalk]:
    """Oldest first, and up to four times `at_least` while they are short.

    The start moves in blocks, so that consecutive prompts share a prefix that providers can cache.
    """
    block = 2 * at_least
    start = max(upto // block - 1, 0) * block

    def as_talk(rows: sql.Rows) -> RecentTalk:
        found = _MESSAGE.all(rows)
        messages = sorted(found, key=lambda each: (each.position or 0, each.time, each.pk))  # imported ones first
        sizes = [estimate_tokens(message.wording) + _TOKENS_A_LINE for message in messages]
        starts = range(0, max(len(messages) - at_least, 0) + 1, at_least)
        first = next((each for each in starts if sum(sizes[each:]) <= RECENT_TOKENS), starts[-1])
        return RecentTalk(messages[first:], {each.pk for each, row in zip(found, rows, strict=True) if row[-1]})

    return sql.query(_RECENT, as_talk, channel=channel.pk, start=start, upto=upto, imported=0 if start else block)


def change_settings(channel: Channel, **changes: object) -> Channel:
    """Only these fields are written: saving the whole row could wind back a position that a message has just taken."""
    if changes.get("privacy") == Channel.Privacy.OPEN and channel.kind != Channel.Kind.GROUP:
        raise Invalid("Only a group can be open.", field="privacy")
    Channel.objects.filter(pk=channel.pk).update(**changes)
    channel.refresh_from_db()
    return channel
