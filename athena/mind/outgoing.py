"""Her messages: queued for delivery, and indexed so that she can recall them."""

from datetime import timedelta

from django.utils import timezone

from athena.core import sql
from athena.core.language import tr_phrase
from athena.core.rows import ask_new_ids, update
from channels_app import chats, outbox
from channels_app.connections import replies
from channels_app.connections.abilities import ask_reach
from channels_app.connections.replies import Utterance
from channels_app.models import Channel, Delivery, Message
from memory.search import index
from personas.errors import Conflict, NotFound

ONE_APPROACH = timedelta(minutes=10)  # what she sends within this counts once


class Silenced(Conflict):
    """She was told to be quiet there, or the group has muted her."""


@sql.transaction()
def send(channel: Channel, said: Utterance) -> list[Delivery]:
    """In as many messages as the place allows. What code says in her place is not indexed, and outlasts a /quiet."""
    locked, reach = chats.ask_channel(channel.persona, channel.key, locks=True), ask_reach(channel)
    ids, index_end = ask_new_ids(Message, said.most_bubbles), index.ask_end(channel)
    if (here := locked.get()) is None:
        raise NotFound(f"{channel.persona.slug!r} has no channel {str(channel.key)!r}.")
    now, is_hers = timezone.now(), said.act != Message.Act.COMMAND
    if here.why_silent(now) if is_hers else here.is_muted(now):
        raise Silenced(tr_phrase("It was not sent: you must keep silent in that chat for now."))
    bubbles = replies.as_bubbles(here, reach.get(), said)
    outbox.add(here, bubbles, answers=said.answers, ids=ids.get())
    if said.is_an_approach and not (here.unanswered and here.approached_at and now - here.approached_at < ONE_APPROACH):
        update(here, unanswered=here.unanswered + 1, approached_at=now)
    if is_hers:
        index.add_messages(here, [each.delivery.message for each in bubbles], index_end)
    return [each.delivery for each in bubbles]


@sql.transaction()
def send_whole(channel: Channel, text: str, delivery: Delivery | None = None) -> Delivery:
    """As one message, with no question of what the place allows."""
    here = chats.lock_channel(channel.persona, channel.key, channel.kind)
    bubble = outbox.Bubble(text, delivery or Delivery())
    outbox.add(here, [bubble], answers=None)
    index.add_messages(here, [bubble.delivery.message])
    return bubble.delivery
