"""Messages and memories as she is told of them: with who, where and when."""

from datetime import tzinfo

from athena.mind.world import Recollection
from channels_app.models import Channel, Message
from memory.models import Episode, Fact, Memory
from memory.search.index import MESSAGE


def recollection_of(item: Message | Memory, here: Channel | None, zone: tzinfo) -> Recollection:
    where = _where(item.channel, here)
    if isinstance(item, Message):
        when = f"{item.time.astimezone(zone):%a %Y-%m-%d %H:%M}"
        return Recollection(MESSAGE, item.text, when, item.sender_name, where, item.is_hers)
    when = "" if item.is_authored else f"{item.happened_at.astimezone(zone):%Y-%m-%d}"
    if isinstance(item, Episode):
        when = item.date or when
    if isinstance(item, Fact):
        return Recollection(item.kind, item.text, f"since {item.true_from or when}", where=where, until=item.until)
    return Recollection(item.kind, item.text, when, where=where)


def _where(channel: Channel | None, here: Channel | None) -> str:
    if channel is None:
        return ""
    if channel == here:
        return "this chat"
    if channel.kind == Channel.Kind.PRIVATE:
        return f"your private chat on {channel.platform}"
    return f"the group {channel.name or channel.key}"
