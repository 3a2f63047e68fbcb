"""A connection's deliveries: which is next in each channel, and what came of sending it."""

import uuid
from dataclasses import dataclass
from datetime import timedelta

from django.db import transaction
from django.db.models import Exists, F, Q, QuerySet
from django.utils import timezone

from channels_app import outbox
from channels_app.connections import holding
from channels_app.connections.abilities import transport_of
from channels_app.connections.sealing import unseal
from channels_app.connections.services import plain_settings
from channels_app.media import file_name
from channels_app.models import Attachment, Channel, Connection, Delivery, Transport
from channels_app.platforms.interface import File, Outgoing, Refused, TryLater
from channels_app.platforms.registry import described
from personas.config import options_for

MOST_TRIES = 6
MOST_TRIES_AFTER_AN_UNKNOWN = 3  # close together, since platforms remember a nonce only for minutes
STALE_AFTER = timedelta(hours=1)
State = Delivery.State


@dataclass(frozen=True)
class Ready:
    """A channel whose next delivery is waiting."""

    channel_id: int
    kind: str
    seconds: float  # until it may go


def waiting_channels(connection: Connection) -> list[Ready]:
    heads = _open(connection).order_by("message__channel", "message").distinct("message__channel")
    now, rows = timezone.now(), heads.values_list("message__channel", "message__channel__kind", "state", "not_before")
    return [
        Ready(channel_id, kind, (not_before - now).total_seconds() if not_before else 0)
        for channel_id, kind, state, not_before in rows
        if state == State.WAITING
    ]


@transaction.atomic
def claim(connection: Connection, channel_id: int) -> Outgoing | None:
    """The oldest of the channel, and only while the connection is still ours."""
    heads = (
        _open(connection).filter(message__channel=channel_id).select_related("message__channel", "message__reply_to")
    )
    delivery, now = heads.select_for_update(of=["self"]).order_by("message").first(), timezone.now()
    if delivery is None or delivery.state != State.WAITING or (delivery.not_before or now) > now:
        return None
    if not holding.ours(connection).exists():
        return None
    row, message = Delivery.objects.filter(pk=delivery.pk), delivery.message
    if (delivery.expires_at or now) < now:
        outbox.settle(row, state=_given_up(delivery), detail="The time for a reply ran out before it could be sent.")
        return None
    due = now + timedelta(seconds=options_for(connection.persona_id).receipt_seconds)
    row.update(state=State.CLAIMED, receipt_due_at=due, tries=F("tries") + 1)
    attachment = message.attachments.first()
    return Outgoing(
        id=str(delivery.pk),
        chat=message.channel.external_id,
        is_private=message.channel.kind == Channel.Kind.PRIVATE,
        text="" if attachment else message.text,
        file=_as_file(attachment) if attachment else None,
        quotes=message.reply_to.external_id if delivery.quotes and message.reply_to else None,
        context=unseal(delivery.encrypted_context),
        number=delivery.number,
    )


@transaction.atomic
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
    wait = timedelta(seconds=min(2 ** (delivery.tries - 1) if asked is None else asked, 24 * 3600))
    if delivery.may_have_arrived and wait > timedelta(minutes=1):
        outbox.take_receipt(delivery, status=State.UNKNOWN, detail=cause)
        return
    changes = {"not_before": timezone.now() + wait, "may_have_arrived": delivery.may_have_arrived}
    outbox.settle(Delivery.objects.filter(pk=delivery.pk), state=State.WAITING, detail=cause, **changes)


def recover(connection: Connection) -> None:
    """What is still claimed was cut off while it was being sent."""
    for delivery_id in _open(connection).filter(state=State.CLAIMED, tries__gt=0).values_list("pk", flat=True):
        cause = "The connection stopped while it was being sent."
        note_failure(connection, str(delivery_id), Exception(), cause)


def give_up_on_stale() -> None:
    """An answer that comes hours late is worse than none."""
    ours = Q(transport=Transport.CONNECTION) | Q(Exists(outbox.webhook_for_each()), transport=Transport.OUTBOX)
    waiting = Delivery.objects.filter(ours, state=State.WAITING)
    stale = waiting.filter(message__received_at__lt=timezone.now() - STALE_AFTER)
    for has_maybe, state in ((False, State.FAILED), (True, State.UNKNOWN)):
        outbox.settle(
            stale.filter(may_have_arrived=has_maybe), state=state, detail="It could not be sent within an hour."
        )


def _as_file(attachment: Attachment) -> File:
    return File(
        attachment.kind,
        file_name(attachment.kind, attachment.media_type),
        attachment.media_type,
        bytes(attachment.content or b""),
    )


def _open(connection: Connection) -> QuerySet[Delivery]:
    return Delivery.objects.filter(
        state__in=[State.WAITING, State.CLAIMED],
        transport=transport_of(connection),
        message__channel__persona=connection.persona_id,
        message__channel__platform=connection.platform,
    )


def _given_up(delivery: Delivery) -> str:
    return State.UNKNOWN if delivery.may_have_arrived else State.FAILED


def _deduplicates(connection: Connection) -> bool:
    return described(connection.adapter).deduplicates(plain_settings(connection))
