"""Messages and memories as she is told of them: with who, where and when."""

from dataclasses import replace
from datetime import tzinfo
from typing import Any

from athena.core.language import dated, tr
from athena.mind.prompt.world import Recollection
from channels_app.models import Channel, Message
from memory.models import Episode, Fact, Memory
from memory.recall import Hit
from memory.search.index import MESSAGE


def recollection_of(item: Message | Memory, here: Channel | None, zone: tzinfo) -> Recollection:
    place: dict[str, Any] = {"where": _where(item.channel, here), "is_from_here": bool(here) and item.channel == here}
    if isinstance(item, Message):
        when = dated(item.time.astimezone(zone), "%H:%M")
        return Recollection(MESSAGE, item.wording, when, item.sender_name, is_hers=item.is_hers, **place)
    when = "" if item.is_authored or item.kind == Memory.Kind.PASSAGE else dated(item.happened_at.astimezone(zone))
    if isinstance(item, Episode) and not when.endswith(item.date):
        when = item.date
    if isinstance(item, Fact):
        since = dated(item.true_from) if item.true_from else when
        text = f"{item.subject} {item.relation} {item.value}"  # small models overlook it as a row of a table
        place["told_by"] = item.told_by
        return Recollection(item.kind, text, since and tr("since {}", since), until=tr(item.until), **place)
    return Recollection(item.kind, item.text, when, **place)


def as_recalled(hit: Hit, here: Channel | None, zone: tzinfo) -> Recollection:
    told = recollection_of(hit.item, here, zone)
    return replace(told, until=tr(hit.until)) if hit.until else told


def _where(channel: Channel | None, here: Channel | None) -> str:
    if channel is None:
        return ""
    if channel == here:
        return tr("this chat")
    if channel.kind == Channel.Kind.PRIVATE:
        return tr("your private chat on {}", channel.platform)
    return tr("the group {}", channel.name or channel.key)


def as_profile_line(fact: Fact) -> Recollection:
    since = tr("since {}", dated(fact.true_from)) if fact.true_from else ""
    text = f"{fact.subject} {fact.relation} {fact.value}"
    return Recollection(fact.kind, text, since, told_by=fact.told_by, aspect=fact.aspect)
