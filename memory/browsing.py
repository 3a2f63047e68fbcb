"""Reading memory in order instead of by rank: a stretch of talk, or all that is known of someone."""

from collections.abc import Collection
from datetime import date

from django.db.models import Q, QuerySet

from channels_app.models import Message
from memory.audience import Audience
from memory.models import Entry, Fact
from memory.search.within import Within


def latest_messages(
    audience: Audience, within: Within, count: int, skipped: Collection[int]
) -> tuple[list[Message], int]:
    """The last `count`, oldest first, and how many came before them."""
    entries = _said(audience).exclude(message__in=skipped)
    wanted = {
        "speaker__in": within.speakers,
        "channel": within.channel_id,
        "time__gte": within.since,
        "time__lt": within.until,
    }
    entries = entries.filter(**{name: value for name, value in wanted.items() if value is not None})
    latest = _messages(entries.order_by("-time", "-pk")[:count])
    return latest[::-1], entries.count() - len(latest)


def talk_round(audience: Audience, message_id: int, count: int) -> list[Message]:
    """That message amid its chat's talk. Empty alike for one that may not be shown and one that does not exist."""
    if (middle := _said(audience).filter(message=message_id).first()) is None:
        return []
    chat = _said(audience).filter(channel=middle.channel_id)
    is_before = Q(time__lt=middle.time) | Q(time=middle.time, pk__lt=middle.pk)
    before = _messages(chat.filter(is_before).order_by("-time", "-pk")[: (count - 1) // 2])
    return before[::-1] + _messages(chat.exclude(is_before).order_by("time", "pk")[: count - len(before)])


def facts_about(audience: Audience, person_id: int | None, name: str, today: date) -> QuerySet[Fact]:
    """Those that still hold, newest first. Someone who has never spoken is known only by name."""
    theirs = Q(person=person_id) if person_id else Q(person=None, subject__iexact=name)
    holds = Q(superseded_by=None) & (Q(true_until=None) | Q(true_until__gte=today))
    return audience.narrow(Fact.objects.filter(theirs, holds)).select_related("channel").order_by("-pk")


def _said(audience: Audience) -> QuerySet[Entry]:
    """Commands have no entry, so they are never among these."""
    return audience.narrow(Entry.objects.filter(channel__in=audience.channel_ids, message__isnull=False))


def _messages(entries: QuerySet[Entry]) -> list[Message]:
    return [entry.message for entry in entries.select_related("message__channel") if entry.message]
