"""A connection's deliveries: which is next in each channel, and what came of sending it."""

import uuid
from dataclasses import dataclass
from datetime import timedelta
from typing import Any

from django.db import transaction
from django.db.models import Exists, Q
from django.utils import timezone

from athena.core import sql
from athena.core.backoff import wait_after
from athena.core.encryption import unseal
from athena.core.phrases import phrase
from athena.core.rows import Columns
from channels_app import outbox
from channels_app.connections.abilities import ask_reach, transport_of, why_cannot
from channels_app.connections.services import plain_settings
from channels_app.media import file_name
from channels_app.models import Channel, Connection, Delivery, Message, Transport
from channels_app.platforms.description import Ability
from channels_app.platforms.interface import File, Outgoing, Refused, TryLater
from channels_app.platforms.registry import described

MOST_TRIES = 6
MOST_TRIES_AFTER_AN_UNKNOWN = 3  # close together, since platforms remember a nonce only for minutes
STALE_AFTER = timedelta(hours=1)
State = Delivery.State

# OFFSET 0 makes the planner start from the few open deliveries, and never from the channel's messages.
_OPEN = """
FROM channels_app_delivery delivery,
LATERAL (SELECT * FROM channels_app_message WHERE id = delivery.message_id OFFSET 0) message
JOIN channels_app_channel channel ON channel.id = message.channel_id
WHERE state IN ('waiting', 'claimed') AND delivery.transport = %(transport)s
AND channel.persona_id = %(persona)s AND channel.platform = %(platform)s
"""
_NEXT_IN_EACH_CHANNEL = f"""
SELECT DISTINCT ON (channel.id) channel.id, channel.kind, state, not_before, pause
{_OPEN} ORDER BY channel.id, message.id
"""
_DELIVERY = Columns(Delivery, "message", "message.channel")
_CLAIM_THE_NEXT = f"""
WITH claimed AS (
    UPDATE channels_app_delivery SET state = 'claimed', receipt_due_at = %(due)s, tries = tries + 1
    WHERE id = (SELECT delivery.id {_OPEN} AND channel.id = %(channel)s ORDER BY message.id LIMIT 1)
    AND state = 'waiting' AND (not_before IS NULL OR not_before <= %(now)s)
    AND EXISTS (SELECT FROM channels_app_connection WHERE holder = %(holder)s AND revision = %(revision)s)
    RETURNING *
)
SELECT {_DELIVERY},
    (SELECT external_id FROM channels_app_message WHERE id = message.reply_to_id), file.*
FROM claimed delivery JOIN channels_app_message message ON message.id = message_id
JOIN channels_app_channel channel ON channel.id = channel_id LEFT JOIN LATERAL (
    SELECT kind, media_type, content FROM channels_app_attachment WHERE message_id = message.id LIMIT 1
) file ON true
"""


@dataclass(frozen=True)
class Ready:
    """A channel whose next delivery is waiting."""

    channel_id: int
    kind: str
    seconds: float  # until it may go
    pause: float = 0  # and how long after the channel's previous one


def waiting_channels(connection: Connection) -> list[Ready]:
    now, rows = timezone.now(), sql.query(_NEXT_IN_EACH_CHANNEL, list, **_route(connection)).get()
    return [
        Ready(channel_id, kind, (not_before - now).total_seconds() if not_before else 0, pause)
        for channel_id, kind, state, not_before, pause in rows
        if state == State.WAITING
    ]


def claim(connection: Connection, channel_id: int, seconds: float) -> Outgoing | None:
    """The oldest of the channel, and only while the connection is still ours. Its receipt is due in `seconds`."""
    now, ours = timezone.now(), {"holder": connection.holder, "revision": connection.revision, **_route(connection)}
    due = now + timedelta(seconds=seconds)
    rows = sql.query(_CLAIM_THE_NEXT, list, channel=channel_id, now=now, due=due, **ours).get()
    if (delivery := _DELIVERY.first(rows)) is None:
        return None
    if (delivery.expires_at or now) < now:
        row = Delivery.objects.filter(pk=delivery.pk)
        outbox.settle(
            row, state=_given_up(delivery), detail=phrase("The time for a reply ran out before it could be sent.")
        )
        return None
    message, (answered_id, kind, media_type, content) = delivery.message, rows[0][-4:]
    if message.act and delivery.quotes and answered_id is None:
        gone = phrase("The message that it was for is gone.")
        outbox.settle(Delivery.objects.filter(pk=delivery.pk), state=State.CANCELLED, detail=gone)
        return None
    return Outgoing(
        id=str(delivery.pk),
        chat=message.channel.external_id,
        is_private=message.channel.kind == Channel.Kind.PRIVATE,
        text="" if kind else message.text,
        mentions=message.mentions,
        act="" if message.act == Message.Act.COMMAND else message.act,
        file=File(kind, file_name(kind, media_type), media_type, content or b"") if kind else None,
        quotes=answered_id if delivery.quotes else None,
        context=unseal(delivery.encrypted_context),
        number=delivery.number,
    )


def may_show_typing(channel_id: int) -> bool:
    channel = Channel.objects.filter(pk=channel_id).first()
    return channel is not None and not why_cannot(channel, ask_reach(channel).get(), Ability.TYPING)


@sql.transaction()
def note_success(delivery_id: str, message_id: str) -> None:
    if delivery := outbox.locked(uuid.UUID(delivery_id)):  # it may have been forgotten meanwhile
        outbox.take_receipt(delivery, status=State.DELIVERED, message_id=message_id)


@transaction.atomic
def note_failure(connection: Connection, delivery_id: str, error: Exception, cause: str) -> None:
    delivery = outbox.locked(uuid.UUID(delivery_id))
    if delivery is None or delivery.state != State.CLAIMED:
        return
    delivery.may_have_arrived |= not isinstance(error, Refused | TryLater)
    most = MOST_TRIES_AFTER_AN_UNKNOWN if delivery.may_have_arrived else MOST_TRIES
    is_worth_a_try = isinstance(error, TryLater) or (not isinstance(error, Refused) and _deduplicates(connection))
    if not is_worth_a_try or delivery.tries >= most:
        outbox.take_receipt(delivery, status=_given_up(delivery), detail=cause)
        return
    asked = error.seconds if isinstance(error, TryLater) else None
    wait = wait_after(delivery.tries, first=1, longest=60) if asked is None else timedelta(seconds=min(asked, 86_400))
    if delivery.may_have_arrived and wait > timedelta(minutes=1):
        outbox.take_receipt(delivery, status=State.UNKNOWN, detail=cause)
        return
    changes = {"not_before": timezone.now() + wait, "may_have_arrived": delivery.may_have_arrived}
    outbox.settle(Delivery.objects.filter(pk=delivery.pk), state=State.WAITING, detail=cause, **changes)


def recover(connection: Connection) -> None:
    """What is still claimed was cut off while it was being sent."""
    cut_off = f"SELECT delivery.id {_OPEN} AND state = 'claimed' AND tries > 0"
    for delivery_id in sql.query(cut_off, sql.column, **_route(connection)).get():
        cause = phrase("The connection stopped while it was being sent.")
        note_failure(connection, str(delivery_id), Exception(), cause)


def give_up_on_stale() -> None:
    """An answer that comes hours late is worse than none."""
    ours = Q(transport=Transport.CONNECTION) | Q(Exists(outbox.webhook_for_each()), transport=Transport.OUTBOX)
    waiting = Delivery.objects.filter(ours, state=State.WAITING)
    stale = waiting.filter(message__received_at__lt=timezone.now() - STALE_AFTER)
    for has_maybe, state in ((False, State.FAILED), (True, State.UNKNOWN)):
        outbox.settle(
            stale.filter(may_have_arrived=has_maybe), state=state, detail=phrase("It could not be sent within an hour.")
        )


def _route(connection: Connection) -> dict[str, Any]:
    return {"persona": connection.persona_id, "platform": connection.platform, "transport": transport_of(connection)}


def _given_up(delivery: Delivery) -> str:
    return State.UNKNOWN if delivery.may_have_arrived else State.FAILED


def _deduplicates(connection: Connection) -> bool:
    return described(connection.adapter).deduplicates(plain_settings(connection))
