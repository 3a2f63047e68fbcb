"""The stretches of her day: storing them, and asking what she is doing."""

from datetime import datetime

from django.db.models import QuerySet
from django.utils import timezone

from memory import store
from memory.models import Doing


def now_of(persona_id: int) -> QuerySet[Doing]:
    return Doing.objects.filter(persona=persona_id, starts_at__lte=timezone.now(), ends_at__gt=timezone.now())


def busy_until(persona_id: int) -> datetime | None:
    return now_of(persona_id).filter(state=Doing.State.BUSY).values_list("ends_at", flat=True).first()


def clear(persona_id: int, start: datetime, end: datetime) -> None:
    """Make room, so that she is never doing two things at once."""
    overlapping = Doing.objects.filter(persona=persona_id, starts_at__lt=end, ends_at__gt=start)
    for around in overlapping.filter(starts_at__lt=start, ends_at__gt=end).exclude(state=Doing.State.ASLEEP):
        _resume(around, end)
    overlapping.filter(starts_at__lt=start).update(ends_at=start)
    overlapping.filter(ends_at__gt=end).update(starts_at=end, has_begun=False)
    store.discard(persona_id, overlapping.values_list("pk", flat=True))


def _resume(doing: Doing, at: datetime) -> None:
    """She goes back to it after the break. A reading is not begun a second time."""
    rest = Doing(persona_id=doing.persona_id, channel_id=doing.channel_id, text=doing.text, happened_at=at)
    rest.starts_at, rest.ends_at, rest.state, rest.has_begun = at, doing.ends_at, doing.state, True
    store.keep(rest, drawn_from=[doing])
