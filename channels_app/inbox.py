"""Storing messages that people sent, each exactly once."""

import re
import uuid
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from datetime import datetime
from functools import partial

from django.db import transaction
from django.utils import timezone

from athena.core import sql
from athena.core.rows import Columns, ask_new_ids
from channels_app import chats, media, people, tombstones
from channels_app.keys import Key
from channels_app.models import Attachment, Channel, Identity, Message, Transport
from personas.models import Persona

_QUOTES_REACH_BACK = 500

_MESSAGE = Columns(Message)
_WITH_IDS = f"""
SELECT {_MESSAGE} FROM channels_app_message message WHERE channel_id = %(channel)s AND external_id = ANY(%(ids)s)
"""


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
    sender_rank: str | None = None
    mentions: Mapping[str, str] = field(default_factory=dict)  # names, by id
    act: str = ""
    abilities: list[str] | None = None
    is_an_edit: bool = False


class Arrival:
    """Messages of one channel on their way in, in the caller's transaction. Making it locks the channel.

    `mind.ingest` stores them with this, and then indexes them and decides whether they wake her.
    """

    def __init__(self, persona: Persona, batch: Sequence[Incoming]) -> None:
        self.batch, key = batch, batch[0].channel
        # The senders are read after the lock is had, since a forgetting that held it may have erased them.
        ask_senders = partial(people.ask_identities, persona.pk, key.platform, {each.sender_id for each in batch})
        locked, senders = chats.ask_channel(persona, key, locks=True), ask_senders()
        self.channel = locked.get() or chats.lock_channel(persona, key, batch[0].kind)
        self.known_senders = (senders if locked.get() else ask_senders()).get()
        self._stones = {each.id: tombstones.of_message(key, each.id) for each in batch}
        self._forgotten = tombstones.ask_laid(persona.pk, self._stones.values())
        ids = [*self._stones, *(each.reply_to for each in batch if each.reply_to)]
        self._stored = sql.query(_WITH_IDS, _MESSAGE.all, channel=self.channel.pk, ids=ids)
        self._new_ids = ask_new_ids(Message, len(batch))

    def store(self) -> list[tuple[Message | None, bool]]:
        """Returns each message, and whether it is new. One that was forgotten is None."""
        channel, known = self.channel, {each.external_id: each for each in self._stored.get()}
        new: dict[str, Incoming] = {}
        for each in self.batch:
            chats.check_kind(channel, each.kind)
            if each.id not in known and self._stones[each.id] not in self._forgotten.get():
                new.setdefault(each.id, each)
        if not new and not known.keys() & self._stones.keys():
            transaction.set_rollback(True)  # the channel itself may have been forgotten, and must not come back
        senders, said = self._meet(list(new.values())), list[tuple[Message, Sequence[Attachment]]]()
        for pk, incoming in zip(self._new_ids.get(), new.values(), strict=False):
            channel.transport, channel.is_turn_based = incoming.transport, incoming.is_turn_based
            channel.name = channel.name if incoming.channel_name is None else incoming.channel_name
            channel.topic = channel.topic if incoming.channel_topic is None else incoming.channel_topic
            channel.abilities = channel.abilities if incoming.abilities is None else incoming.abilities
            for picture in incoming.attachments:
                picture.description = media.known_description(channel.persona_id, picture)
            quoted = incoming.reply_to and (known.get(incoming.reply_to) or _delivered_as(channel, incoming.reply_to))
            quoted = quoted or _saying(channel, incoming.quoted_text, said)
            known[incoming.id] = _as_message(pk, _with_names(channel, incoming), senders[incoming.sender_id], quoted)
            said.append((known[incoming.id], incoming.attachments))
        chats.append(channel, said)
        return [(known.get(each.id), new.pop(each.id, None) is not None) for each in self.batch]

    def _meet(self, batch: Sequence[Incoming]) -> dict[str, Identity]:
        channel, met = self.channel, dict[str, Identity]()
        senders = dict.fromkeys((each.sender_id, each.sender_name, each.sender_is_bot) for each in batch)
        # In one order for everyone, so that two channels meeting the same people cannot deadlock.
        for sender, name, is_bot in sorted(senders, key=lambda each: each[0]):
            key, known = Key(channel.platform, sender), met.get(sender) or self.known_senders.get(sender)
            met[sender] = people.meet(persona_id=channel.persona_id, key=key, name=name, is_bot=is_bot, known=known)
        latest = {each.sender_id: each for each in batch}
        people.join_by_name(channel, {met[sender].pk: each.sender_name for sender, each in latest.items()})
        people.set_ranks(channel, {met[each.sender_id].pk: each.sender_rank for each in batch if each.sender_rank})
        if left := [sender for sender, each in latest.items() if each.act == Message.Act.LEAVE]:
            people.leave(channel, left)
        return met


def _with_names(channel: Channel, incoming: Incoming) -> Incoming:
    """Where the platform gave only someone's id, she may know their name."""
    nameless = [person for person, name in incoming.mentions.items() if name in ("", person)]
    if not nameless and (incoming.sender_name or not incoming.act):
        return incoming
    known = people.members_by_id(channel)
    names = {person: known.get(person, person) for person in nameless}
    text = re.sub(r"@(\S+)", lambda tag: f"@{names.get(tag[1], tag[1])}", incoming.text)
    sender_name = incoming.sender_name or known.get(incoming.sender_id, "")
    return replace(incoming, text=text, sender_name=sender_name, mentions={**incoming.mentions, **names})


def _as_message(pk: int, incoming: Incoming, sender: Identity, quoted: Message | None) -> Message:
    return Message(
        id=pk,
        external_id=incoming.id,
        sender=sender,
        sender_name=incoming.sender_name or sender.person.name,
        text=incoming.text,
        time=incoming.time or timezone.now(),
        reply_to=quoted,
        encrypted_context=incoming.encrypted_context,
        mentions_persona=incoming.mentions_persona,
        mentions=dict(incoming.mentions),
        act=incoming.act,
    )


def _delivered_as(channel: Channel, quoted_id: str) -> Message | None:
    """Her own messages can also be quoted by their delivery's id."""
    try:
        delivery_id = uuid.UUID(quoted_id)
    except ValueError:
        return None
    # Retention leaves the id of an old delivery behind, under this name.
    return (
        channel.messages.filter(delivery=delivery_id).first()
        or channel.messages.filter(pruned_delivery=delivery_id).first()
    )


def _saying(channel: Channel, text: str, unstored: Sequence[tuple[Message, object]]) -> Message | None:
    """Some platforms give only the words that were quoted."""
    if not text:
        return None
    recent = channel.messages.filter(position__gt=max(channel.last_position - _QUOTES_REACH_BACK, 0))
    just_now = next((message for message, _ in reversed(unstored) if message.text == text), None)
    return just_now or recent.filter(text=text).order_by("position").last()
