"""Her messages on their way out: queued, claimed once, then settled by a receipt."""

import time
import uuid
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from datetime import timedelta

from django.db import transaction
from django.db.models import Exists, OuterRef, QuerySet
from django.utils import timezone

from athena.core import sql
from athena.core.database import release_connection
from athena.core.phrases import phrase
from athena.core.rows import Columns, ask_new_ids, insert, update
from channels_app import chats, events, live
from channels_app.keys import MAX_ID
from channels_app.models import Attachment, Channel, Connection, Delivery, Message, Transport
from channels_app.platforms.registry import platforms
from channels_app.tokens import Access
from personas.config import options_for
from personas.errors import Conflict, NotFound

CLAIM_LIMIT = 100
State = Delivery.State
_RENAME = """
UPDATE channels_app_message ours SET external_id = %(name)s::text WHERE id = %(id)s
AND NOT EXISTS (SELECT FROM channels_app_message WHERE channel_id = ours.channel_id AND external_id = %(name)s::text)
"""
_DELIVERY = Columns(Delivery, "message", "message.channel")
_LOCKED = f"""
SELECT {_DELIVERY} FROM channels_app_delivery delivery JOIN channels_app_message message ON message.id = message_id
JOIN channels_app_channel channel ON channel.id = channel_id WHERE delivery.id = %(id)s FOR UPDATE OF delivery
"""


@dataclass(frozen=True)
class Bubble:
    """One message of hers that is not stored yet."""

    text: str
    delivery: Delivery = field(default_factory=Delivery)
    file: Attachment | None = None
    act: str = ""
    mentions: Mapping[str, str] = field(default_factory=dict)  # names, by id


def add(channel: Channel, bubbles: Sequence[Bubble], *, answers: Message | None, ids: Sequence[int] = ()) -> None:
    """At the end of a locked channel. `ids` are new ids for messages, if the caller has asked for some already."""
    ids = ids if len(ids) >= len(bubbles) else ask_new_ids(Message, len(bubbles)).get()
    for pk, bubble in zip(ids, bubbles, strict=False):
        message = Message(id=pk, external_id=str(bubble.delivery.pk), text=bubble.text, time=timezone.now())
        message.sender_name, message.reply_to = channel.persona.name, answers
        message.act, message.mentions = bubble.act, dict(bubble.mentions)
        bubble.delivery.message, bubble.delivery.transport = message, channel.transport
    chats.append(channel, [(each.delivery.message, [each.file] if each.file else []) for each in bubbles])
    insert([bubble.delivery for bubble in bubbles])
    if channel.transport != Transport.SOCKET:
        live.announce_deliveries(channel, has_a_pause=any(each.delivery.pause for each in bubbles[:1]))


@transaction.atomic
def claim(*, platform: str, persona_id: int | None) -> list[Delivery]:
    waiting = Delivery.objects.filter(
        state=State.WAITING, transport=Transport.OUTBOX, message__channel__platform=platform
    )
    waiting = waiting.exclude(Exists(webhook_for_each()))
    if persona_id is not None:
        waiting = waiting.filter(message__channel__persona=persona_id)
    held = waiting.select_related("message__channel__persona", "message__reply_to").select_for_update(
        skip_locked=True, of=["self"]
    )
    deliveries = list(held.order_by("message_id")[:CLAIM_LIMIT])
    for owner in {delivery.message.channel.persona_id for delivery in deliveries}:
        due = timezone.now() + timedelta(seconds=options_for(owner).receipt_seconds)
        hers = [delivery.pk for delivery in deliveries if delivery.message.channel.persona_id == owner]
        Delivery.objects.filter(pk__in=hers).update(state=State.CLAIMED, receipt_due_at=due)
    for delivery in deliveries:
        delivery.state = State.CLAIMED
    return deliveries


def webhook_for_each() -> QuerySet[Connection]:
    """A subquery for deliveries."""
    adapters = [name for name, each in platforms().items() if each.serves_outbox]
    place = {part: OuterRef(f"message__channel__{part}") for part in ("persona", "platform")}
    return Connection.objects.filter(adapter__in=adapters, is_enabled=True, **place)


def wait_and_claim(
    *, platform: str, persona_id: int | None, seconds: float, caller_left: Callable[[], bool]
) -> tuple[list[Delivery], list[live.Typing]]:
    """Typing ends the wait too. Nothing is claimed for a caller that has hung up: it would never be sent."""
    if not seconds:
        return claim(platform=platform, persona_id=persona_id), []
    deadline, typing = time.monotonic() + seconds, list[live.Typing]()
    with live.watching_the_outbox(platform) as wait:
        while not caller_left():
            deliveries = claim(platform=platform, persona_id=persona_id)
            if deliveries or typing or (left := deadline - time.monotonic()) <= 0:
                return deliveries, typing
            release_connection()
            hint = wait(min(left, 2))
            typing = [hint] if hint and hint.is_polled and persona_id in (None, hint.persona_id) else []
    return [], []


@sql.transaction()
def record_receipt(
    *, access: Access, delivery_id: str, status: str, message_id: str = "", detail: str = ""
) -> Delivery:
    try:
        delivery = locked(uuid.UUID(delivery_id))
    except ValueError:
        delivery = None
    if delivery is None:
        raise NotFound(f"There is no delivery {delivery_id!r}.")
    access.reach(delivery.message.channel.persona.slug, delivery.message.channel.key)
    take_receipt(delivery, status=status, message_id=message_id, detail=detail)
    return delivery


def take_receipt(delivery: Delivery, *, status: str, message_id: str = "", detail: str = "") -> None:
    """For a delivery that is `locked`."""
    message = delivery.message
    if delivery.state == State.DELIVERED and status != State.DELIVERED:
        raise Conflict("This delivery was already reported as delivered.")
    update(
        delivery,
        state=status,
        detail=detail,
        receipt_at=timezone.now(),
        encrypted_context="",
        may_have_arrived=delivery.may_have_arrived,
    )
    events.record(events.Kind.DELIVERY, message.channel.persona_id, delivery.pk)
    # Under the platform's id, a quote of her is recognised and an echo of her is a duplicate.
    if 0 < len(message_id) <= MAX_ID:
        sql.execute(_RENAME, id=message.pk, name=message_id)


def mark_shown_on_socket(message_ids: list[int]) -> None:
    shown = Delivery.objects.filter(message__in=message_ids, transport=Transport.SOCKET, state=State.WAITING)
    settle(shown, state=State.DELIVERED, receipt_at=timezone.now())


def cancel_proactive(persona_id: int) -> None:
    queued = Delivery.objects.filter(state=State.WAITING, is_proactive=True, message__channel__persona=persona_id)
    settle(queued, state=State.CANCELLED, detail=phrase("She was muted."))


def expire_claims() -> None:
    overdue = Delivery.objects.filter(state=State.CLAIMED, receipt_due_at__lt=timezone.now())
    settle(overdue, state=State.UNKNOWN, detail=phrase("No receipt came in time."))


@transaction.atomic
def settle(deliveries: QuerySet[Delivery], **changes: object) -> int:
    """Returns how many. Locking them tests their state again, in case an adapter claims or answers one meanwhile."""
    held = deliveries.select_for_update(of=["self"]).order_by("pk")
    settled = list(held.values_list("message__channel__persona", "pk"))
    Delivery.objects.filter(pk__in=[pk for _, pk in settled]).update(**changes)
    events.record_each(events.Kind.DELIVERY, settled)
    return len(settled)


def locked(delivery_id: uuid.UUID) -> Delivery | None:
    return sql.query(_LOCKED, _DELIVERY.first, id=delivery_id).get()
