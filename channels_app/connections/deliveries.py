"""A connection's deliveries: which is next in each channel, and what came of sending it."""

import uuid
from dataclasses import dataclass
from datetime import datetime, timedelta

from django.db import transaction
from django.db.models import Exists, F, Q, QuerySet
from django.utils import timezone

from athena.core.encryption import unseal
from athena.core.statements import first, prepared, update
from channels_app import outbox
from channels_app.connections import holders
from channels_app.connections.abilities import transport_of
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


@dataclass(frozen=True)
class _Route:
    persona_id: int
    platform: str
    transport: str


def waiting_channels(connection: Connection) -> list[Ready]:
    now, rows = timezone.now(), _heads(_route(connection))
    return [
        Ready(channel_id, kind, (not_before - now).total_seconds() if not_before else 0)
        for channel_id, kind, state, not_before in rows
        if state == State.WAITING
    ]


@transaction.atomic
def claim(connection: Connection, channel_id: int) -> Outgoing | None:
    """The oldest of the channel, and only while the connection is still ours."""
    delivery, now = first(_oldest(_route(connection), channel_id)), timezone.now()
    if delivery is None or delivery.state != State.WAITING or (delivery.not_before or now) > now:
        return None
    if not holders.is_ours(connection):
        return None
    if (delivery.expires_at or now) < now:
        row = Delivery.objects.filter(pk=delivery.pk)
        outbox.settle(row, state=_given_up(delivery), detail="The time for a reply ran out before it could be sent.")
        return None
    due = now + timedelta(seconds=options_for(connection.persona_id).receipt_seconds)
    update(delivery, state=State.CLAIMED, receipt_due_at=due, tries=delivery.tries + 1)
    message, attachment = delivery.message, first(_attached(delivery.message_id))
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
    for delivery_id in _open(_route(connection)).filter(state=State.CLAIMED, tries__gt=0).values_list("pk", flat=True):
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


def _route(connection: Connection) -> _Route:
    return _Route(connection.persona_id, connection.platform, transport_of(connection))


def _open(route: _Route) -> QuerySet[Delivery]:
    return Delivery.objects.filter(
        state__in=[State.WAITING, State.CLAIMED],
        transport=route.transport,
        message__channel__persona=route.persona_id,
        message__channel__platform=route.platform,
    )


@prepared
def _heads(route: _Route) -> QuerySet[Delivery, tuple[int, str, str, datetime | None]]:
    heads = _open(route).order_by("message__channel", "message").distinct("message__channel")
    return heads.values_list("message__channel", "message__channel__kind", "state", "not_before")


@prepared
def _oldest(route: _Route, channel_id: int) -> QuerySet[Delivery]:
    heads = _open(route).filter(message__channel=channel_id).select_related("message__channel", "message__reply_to")
    # Not by the bare column, whose index tempts the planner to walk every delivery that was ever made.
    return heads.select_for_update(of=["self"]).order_by(F("message") + 0)[:1]


@prepared
def _attached(message_id: int) -> QuerySet[Attachment]:
    return Attachment.objects.filter(message=message_id)


def _given_up(delivery: Delivery) -> str:
    return State.UNKNOWN if delivery.may_have_arrived else State.FAILED


def _deduplicates(connection: Connection) -> bool:
    return described(connection.adapter).deduplicates(plain_settings(connection))
