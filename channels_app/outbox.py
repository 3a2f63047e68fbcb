"""Her messages on their way out: queued, claimed once, then settled by a receipt."""

import time
import uuid
from collections.abc import Callable
from datetime import timedelta

from django.db import transaction
from django.db.models import QuerySet
from django.utils import timezone

from channels_app import chats, events, live
from channels_app.models import Channel, Delivery, Message, Transport
from channels_app.tokens import Access
from personas.config import options_for
from personas.database import release_connection
from personas.errors import Conflict, NotFound

CLAIM_LIMIT = 100
State = Delivery.State


@transaction.atomic
def send(*, channel: Channel, text: str, answers: Message | None = None, is_proactive: bool = False) -> Delivery:
    channel = chats.lock_channel(channel.persona, channel.key, channel.kind)
    delivery_id = uuid.uuid4()
    message = Message(external_id=str(delivery_id), sender_name=channel.persona.name, text=text, time=timezone.now())
    message.reply_to = answers
    chats.append(channel, message)
    if channel.transport == Transport.OUTBOX:
        live.announce_deliveries(channel.platform)
    return Delivery.objects.create(
        id=delivery_id, message=message, transport=channel.transport, is_proactive=is_proactive
    )


@transaction.atomic
def claim(*, platform: str, persona_id: int | None) -> list[Delivery]:
    waiting = Delivery.objects.filter(
        state=State.WAITING, transport=Transport.OUTBOX, message__channel__platform=platform
    )
    if persona_id is not None:
        waiting = waiting.filter(message__channel__persona=persona_id)
    locked = waiting.select_related("message__channel__persona").select_for_update(skip_locked=True, of=["self"])
    deliveries = list(locked.order_by("message_id")[:CLAIM_LIMIT])
    for owner in {delivery.message.channel.persona_id for delivery in deliveries}:
        due = timezone.now() + timedelta(seconds=options_for(owner).receipt_seconds)
        hers = [delivery.pk for delivery in deliveries if delivery.message.channel.persona_id == owner]
        Delivery.objects.filter(pk__in=hers).update(state=State.CLAIMED, receipt_due_at=due)
    for delivery in deliveries:
        delivery.state = State.CLAIMED
    return deliveries


def wait_and_claim(
    *, platform: str, persona_id: int | None, seconds: float, caller_left: Callable[[], bool]
) -> list[Delivery]:
    """Nothing is claimed for a caller that has hung up: it would never be sent."""
    if not seconds:
        return claim(platform=platform, persona_id=persona_id)
    deadline = time.monotonic() + seconds
    with live.delivery_bell(platform) as wait_for_bell:
        while not caller_left():
            deliveries = claim(platform=platform, persona_id=persona_id)
            if deliveries or (left := deadline - time.monotonic()) <= 0:
                return deliveries
            release_connection()
            wait_for_bell(min(left, 2))
    return []


@transaction.atomic
def record_receipt(
    *, access: Access, delivery_id: str, status: str, message_id: str = "", detail: str = ""
) -> Delivery:
    delivery = _lock(delivery_id)
    message = delivery.message
    access.reach(message.channel.persona.slug, message.channel.key)
    if delivery.state == State.DELIVERED and status != State.DELIVERED:
        raise Conflict("This delivery was already reported as delivered.")
    delivery.state, delivery.detail, delivery.receipt_at = status, detail, timezone.now()
    delivery.save()
    events.record(events.Kind.DELIVERY, message.channel.persona_id, delivery.pk)
    # Under the platform's id, a quote of her is recognised and an echo of her is a duplicate.
    if message_id and not message.channel.messages.filter(external_id=message_id).exists():
        Message.objects.filter(pk=message.pk).update(external_id=message_id)
    return delivery


def mark_shown_on_socket(message_ids: list[int]) -> None:
    shown = Delivery.objects.filter(message__in=message_ids, transport=Transport.SOCKET, state=State.WAITING)
    _settle(shown, state=State.DELIVERED, receipt_at=timezone.now())


def cancel_proactive(persona_id: int) -> None:
    queued = Delivery.objects.filter(state=State.WAITING, is_proactive=True, message__channel__persona=persona_id)
    _settle(queued, state=State.CANCELLED, detail="She was muted.")


def expire_claims() -> None:
    overdue = Delivery.objects.filter(state=State.CLAIMED, receipt_due_at__lt=timezone.now())
    _settle(overdue, state=State.UNKNOWN, detail="No receipt came in time.")


@transaction.atomic
def _settle(deliveries: QuerySet[Delivery], **changes: object) -> None:
    """Locking them tests their state again, in case an adapter claims or answers one meanwhile."""
    locked = deliveries.select_for_update(of=["self"]).order_by("pk")
    settled = list(locked.values_list("message__channel__persona", "pk"))
    Delivery.objects.filter(pk__in=[pk for _, pk in settled]).update(**changes)
    events.record_each(events.Kind.DELIVERY, settled)


def _lock(delivery_id: str) -> Delivery:
    deliveries = Delivery.objects.select_related("message__channel__persona").select_for_update(of=["self"])
    try:
        return deliveries.get(pk=uuid.UUID(delivery_id))
    except (ValueError, Delivery.DoesNotExist):
        raise NotFound(f"There is no delivery {delivery_id!r}.") from None
