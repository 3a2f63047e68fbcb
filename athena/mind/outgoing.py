"""Her messages: queued for delivery, and indexed so that she can recall them."""

from typing import Any

from django.db import transaction

from channels_app import outbox
from channels_app.connections import replies
from channels_app.models import Channel, Delivery
from memory.search import index


@transaction.atomic
def send(channel: Channel, text: str, **manner: Any) -> list[Delivery]:
    """In as many messages as the place allows. `manner` is that of `replies.queue`."""
    deliveries = replies.queue(channel, text, **manner)
    index.add_messages(channel, [each.message for each in deliveries])
    return deliveries


@transaction.atomic
def send_whole(channel: Channel, text: str, delivery: Delivery | None = None) -> Delivery:
    """As one message, with no question of what the place allows."""
    delivery = outbox.send(channel=channel, text=text, delivery=delivery)
    index.add_messages(channel, [delivery.message])
    return delivery
