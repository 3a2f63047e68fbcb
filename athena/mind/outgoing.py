"""Her messages: queued for delivery, and indexed so that she can recall them."""

from athena.core import sql
from athena.core.rows import ask_new_ids
from channels_app import chats, outbox
from channels_app.connections import replies
from channels_app.connections.abilities import ask_reach
from channels_app.models import Attachment, Channel, Delivery, Message
from memory.search import index
from personas.errors import NotFound


@sql.transaction()
def send(
    channel: Channel,
    text: str,
    *,
    most_bubbles: int,
    answers: Message | None,
    is_proactive: bool,
    quotes: bool = False,
    file: Attachment | None = None,
) -> list[Delivery]:
    """In as many messages as the place allows."""
    locked, reach = chats.ask_channel(channel.persona, channel.key, locks=True), ask_reach(channel)
    ids, index_end = ask_new_ids(Message, most_bubbles), index.ask_end(channel)
    if (here := locked.get()) is None:
        raise NotFound(f"{channel.persona.slug!r} has no channel {str(channel.key)!r}.")
    bubbles = replies.as_bubbles(
        here, reach.get(), text, most=most_bubbles, answers=answers, is_proactive=is_proactive, quotes=quotes, file=file
    )
    outbox.add(here, bubbles, answers=answers, ids=ids.get())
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
