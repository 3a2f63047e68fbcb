"""Paging through a channel by index: imported history by its time, then what came live by its position."""

from django.db.models import QuerySet

from channels_app.models import Channel, Message


def before(channel: Channel, last: Message | None, count: int) -> list[int]:
    """The ids of up to `count` messages, oldest first. With no `last`, the newest."""
    live, imported = _parts(channel)
    if last and last.position is None:
        live, imported = live.none(), imported.filter(time__lte=last.time).exclude(time=last.time, pk__gte=last.pk)
    elif last:
        live = live.filter(position__lt=last.position)
    return _first(count, live.reverse(), imported.reverse())[::-1]


def after(first: Message, count: int) -> list[int]:
    live, imported = _parts(first.channel)
    if first.position is None:
        return _first(count, imported.filter(time__gte=first.time).exclude(time=first.time, pk__lte=first.pk), live)
    return _first(count, live.filter(position__gt=first.position))


def _parts(channel: Channel) -> tuple[QuerySet[Message], QuerySet[Message]]:
    return (
        channel.messages.filter(position__isnull=False).order_by("position"),
        channel.messages.filter(position=None).order_by("time", "pk"),
    )


def _first(count: int, *parts: QuerySet[Message]) -> list[int]:
    ids: list[int] = []
    for part in parts:
        ids += part.values_list("pk", flat=True)[: count - len(ids)]
    return ids
