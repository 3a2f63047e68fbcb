"""What has changed, in one order for every reader. An event holds an id and no text, so forgetting need not find it."""

from collections.abc import Iterable
from datetime import timedelta

from django.db import connection, transaction
from django.db.models import Max, Min
from django.utils import timezone

from athena.core import sql
from athena.core.database import lock_until_commit
from athena.core.rows import as_json
from channels_app import live
from channels_app.models import Event

KEPT_FOR = timedelta(days=7)
Kind = Event.Kind
_PRUNED_AT_ONCE = 5000
_RECORD = """
INSERT INTO channels_app_event (kind, created_at, persona_id, subject)
SELECT %(kind)s, %(now)s, (pair->>0)::bigint, pair->>1 FROM json_array_elements(%(subjects)s) pair
"""
_NUMBER = """
UPDATE channels_app_event SET seq = fresh.seq FROM (
    SELECT id, (SELECT coalesce(max(seq), 0) FROM channels_app_event) + row_number() OVER (ORDER BY id) AS seq
    FROM channels_app_event WHERE seq IS NULL
) fresh WHERE channels_app_event.id = fresh.id
"""


def record(kind: str, persona_id: int, subject: object = "") -> None:
    record_each(kind, [(persona_id, subject)])


def record_each(kind: str, subjects: Iterable[tuple[int, object]]) -> None:
    """Each subject comes with its persona's id."""
    if rows := [(owner, str(pk)) for owner, pk in subjects]:
        sql.execute(_RECORD, kind=kind, now=timezone.now(), subjects=as_json(rows))
        live.announce_events()


def after(seq: int, *, limit: int) -> list[Event]:
    _number()
    return list(Event.objects.filter(seq__gt=seq).order_by("seq")[:limit])


def span() -> tuple[int, int]:
    """The least and the greatest `after` from which nothing is missed."""
    _number()
    ends = Event.objects.aggregate(first=Min("seq", default=1), last=Max("seq", default=0))
    return ends["first"] - 1, ends["last"]


def prune() -> None:
    """The latest event always stays, since the next number comes from it."""
    first, last = span()
    oldest = Event.objects.filter(seq__lt=min(first + _PRUNED_AT_ONCE, last))
    oldest.filter(created_at__lt=timezone.now() - KEPT_FOR).delete()


def _number() -> None:
    """Numbers are given after the commit. An id is given before it, so a reader could pass one that came late."""
    if Event.objects.filter(seq=None).exists():
        with transaction.atomic(), connection.cursor() as cursor:
            lock_until_commit("events")
            cursor.execute(_NUMBER)
