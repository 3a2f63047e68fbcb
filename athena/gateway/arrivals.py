"""Storing what an adapter heard."""

from collections.abc import Sequence
from dataclasses import replace
from datetime import UTC, datetime

from django.db import transaction
from django.db.models import QuerySet, Value
from django.db.models.functions import Concat
from django.utils import timezone

from athena.core import sql, table_cache
from athena.core.encryption import seal
from athena.core.rows import Columns
from athena.core.text import storable
from athena.mind import ingest
from athena.mind.life import silences
from channels_app import chats, inbox, people
from channels_app.connections import admissions
from channels_app.history import Past
from channels_app.keys import MAX_ID, MAX_NAME, MAX_TEXT, Key, parse_key
from channels_app.models import (
    FOR_EVER,
    Admission,
    Attachment,
    Channel,
    Connection,
    Membership,
    Message,
    ReplyWindow,
    Transport,
)
from channels_app.platforms.interface import Edited, Event, Joined, Left, Moved, Muted, Ranked, Recalled, Roster, Said
from memory import amendments
from memory.forgetting import withdrawals
from memory.history import add_history
from personas.services import persona_by_id

_EARLIEST = datetime(2001, 1, 1, tzinfo=UTC).timestamp()
_CONNECTION = Columns(Connection)
_BY_ID = f"SELECT {_CONNECTION} FROM channels_app_connection connection WHERE id = %(id)s"


def tidied(connection: Connection, said: Said) -> Said:
    """Cut to size and cleaned, since an error cannot be returned to whoever typed it."""
    for own_id in (said.chat, said.id, said.sender_id):
        parse_key(f"{connection.platform}:{storable(own_id)}", field="id")
    now = timezone.now().timestamp()
    return replace(
        said,
        text=storable("\n".join([said.text, *(each.transcript for each in said.media)]).strip()[:MAX_TEXT]),
        sender_name=storable(said.sender_name[:MAX_NAME]),
        chat_name=said.chat_name and storable(said.chat_name[:MAX_NAME]),
        sender_rank=said.sender_rank if said.sender_rank in Membership.Rank.values else None,
        mentions={storable(who[:MAX_ID]): storable(name[:MAX_NAME]) for who, name in said.mentions.items()},
        quoted_text=storable(said.quoted_text.strip()[:MAX_TEXT]),
        time=min(float(said.time), now) if said.time and float(said.time) > _EARLIEST else now,
    )


def is_wanted(connection_id: int, said: Said) -> bool:
    """Asked before anything is downloaded for it."""
    connection = _current(connection_id)
    known = Message.objects.filter(channel__in=_channels(connection).filter(external_id=said.chat), external_id=said.id)
    decided = admissions.ask_decided(connection_id, [said]).get()
    return admissions.admits(connection, said, decided) and not known.exists()


@transaction.atomic
def store_quoted(connection_id: int, said: Said, attachments: Sequence[Attachment]) -> None:
    """A message that she never heard, and that someone has quoted. It is kept as history."""
    connection, time = _current(connection_id), datetime.fromtimestamp(said.time or 0, UTC)
    if Admission.State.BLOCKED in admissions.ask_decided(connection_id, [said]).get().values():
        return
    key, name = Key(connection.platform, said.chat), said.sender_name or said.sender_id
    sender = str(Key(connection.platform, said.sender_id))
    past = Past(said.id, name, time, said.text, said.is_hers, sender, shows_membership=False)
    if add_history(connection.persona, key, _kind_of(said), [past]) and attachments:
        with amendments.amending(chats.get_channel(connection.persona, key), external_id=said.id) as message:
            assert message is not None
            message.attachments.add(*attachments, bulk=False)


def store_message(connection_id: int, said: Said, attachments: Sequence[Attachment]) -> None:
    store_messages(connection_id, [(said, attachments)])


@sql.transaction()
@table_cache.in_use()
def store_messages(connection_id: int, heard: Sequence[tuple[Said, Sequence[Attachment]]]) -> None:
    """Stores one chat's messages in order, but not those of a chat or a sender that she may not hear."""
    firsts = {said.sender_id: said for said, _ in reversed(heard)}
    decided, connection = admissions.ask_decided(connection_id, firsts.values()), _current(connection_id)
    admitted = {sender for sender, said in firsts.items() if admissions.admits(connection, said, decided.get())}
    batch = [_as_incoming(connection, said, attachments) for said, attachments in heard if said.sender_id in admitted]
    stored = ingest.receive_together(connection.persona, batch) if batch else []
    if opening := [message for message, is_new in stored if message and is_new and message.encrypted_context]:
        window = {"encrypted_context": opening[-1].encrypted_context, "opened_at": opening[-1].time, "used": 0}
        ReplyWindow.objects.update_or_create(channel=opening[-1].channel, defaults=window)


def _as_incoming(connection: Connection, said: Said, attachments: Sequence[Attachment]) -> inbox.Incoming:
    return inbox.Incoming(
        channel=Key(connection.platform, said.chat),
        kind=_kind_of(said),
        id=said.id,
        sender_id=said.sender_id,
        sender_name=said.sender_name,
        sender_is_bot=said.sender_is_bot,
        text=said.text,
        time=datetime.fromtimestamp(said.time or 0, UTC),
        reply_to=said.quotes,
        quoted_text=said.quoted_text,
        mentions_persona=said.mentions_her,
        channel_name=said.chat_name,
        transport=Transport.CONNECTION,
        attachments=attachments,
        encrypted_context=seal(said.context),
        sender_rank=said.sender_rank,
        mentions=said.mentions,
        act=Message.Act(said.act) if said.act else "",
    )


def _kind_of(said: Said) -> str:
    return Channel.Kind.PRIVATE if said.is_private else Channel.Kind.GROUP


def store_change(connection_id: int, event: Event) -> None:
    """Only in chats that she is already in."""
    connection = _current(connection_id)
    if isinstance(event, Moved):
        _move(connection, event)
        return
    is_prefix = isinstance(event, Left | Roster) and event.is_prefix
    for channel in _channels(connection).filter(
        **{"external_id__startswith" if is_prefix else "external_id": event.chat}
    ):
        if isinstance(event, Recalled):
            withdrawals.take(channel, event.id)
        elif isinstance(event, Edited):
            amendments.edit(channel, event.id, event.text.strip())
        elif isinstance(event, Muted):
            until = event.until and datetime.fromtimestamp(min(event.until, FOR_EVER.timestamp()), UTC)
            silences.note_mute(channel, until or None)
        elif isinstance(event, Ranked):
            channel.memberships.filter(identity__external_id=event.person).update(rank=Membership.Rank(event.rank))
        elif channel.kind == Channel.Kind.GROUP:
            joined = [event.person] if isinstance(event, Joined) else []
            left = [event.person] if isinstance(event, Left) else []
            if isinstance(event, Roster):
                left = list(
                    set(channel.memberships.values_list("identity__external_id", flat=True)) - set(event.people)
                )
            people.change_members(persona=connection.persona, key=channel.key, joined=joined, left=left)


def chats_of(connection_id: int, *kinds: str) -> list[str]:
    """The latest first."""
    channels = _channels(_current(connection_id)).filter(kind__in=kinds).order_by("-last_message_at")
    return list(channels.values_list("external_id", flat=True))


def latest_ids(connection_id: int, chat: str, count: int) -> list[str]:
    """Of the messages stored there, hers too. Imported history is left out."""
    channels = _channels(_current(connection_id)).filter(external_id=chat)
    messages = Message.objects.filter(channel__in=channels, position__isnull=False).order_by("-position")
    return list(messages.values_list("external_id", flat=True)[:count])


def has_message(connection_id: int, chat: str, message_id: str) -> bool:
    channels = _channels(_current(connection_id)).filter(external_id=chat)
    return Message.objects.filter(channel__in=channels, external_id=message_id).exists()


def members_of(connection_id: int, prefix: str, person: str | None) -> dict[str, list[str]]:
    """Whom she takes to be in each group whose id starts so. With a person, only that one."""
    groups = _channels(_current(connection_id)).filter(kind=Channel.Kind.GROUP, external_id__startswith=prefix)
    rows = Membership.objects.filter(channel__in=groups, **({"identity__external_id": person} if person else {}))
    members: dict[str, list[str]] = {}
    for chat, member in rows.values_list("channel__external_id", "identity__external_id"):
        members.setdefault(chat, []).append(member)
    return members


@transaction.atomic
def _move(connection: Connection, moved: Moved) -> None:
    """If she has already met the chat under its new id, the old one stays as history."""
    groups = Admission.objects.filter(connection=connection, kind=Channel.Kind.GROUP)
    if moved.to != moved.chat and groups.filter(subject=moved.chat).exists():
        groups.filter(subject=moved.to).delete()
        groups.filter(subject=moved.chat).update(subject=moved.to)
    channel = _channels(connection).select_for_update(no_key=True).filter(external_id=moved.chat).first()
    if channel and chats.find_channel(connection.persona, Key(connection.platform, moved.to)) in (None, channel):
        Channel.objects.filter(pk=channel.pk).update(external_id=moved.to)
        # Its messages are numbered afresh, and must not be taken for repeats of the old ones.
        channel.messages.update(external_id=Concat(Value(f"{channel.last_position}/"), "external_id"))


def _current(connection_id: int) -> Connection:
    if (connection := sql.query(_BY_ID, _CONNECTION.first, id=connection_id).get()) is None:
        raise Connection.DoesNotExist
    connection.persona = persona_by_id(connection.persona_id)
    return connection


def _channels(connection: Connection) -> QuerySet[Channel]:
    return Channel.objects.filter(
        persona=connection.persona_id, platform=connection.platform, transport=Transport.CONNECTION
    )
