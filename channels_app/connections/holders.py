"""One holder for each connection, across all machines. Time is the database's, so clocks need not agree."""

import uuid
from datetime import timedelta
from typing import Any

from django.db.models import Q, QuerySet
from django.db.models.functions import Now

from athena.core.statements import prepared
from channels_app import events
from channels_app.models import Connection
from channels_app.platforms.registry import platforms

DURATION = timedelta(seconds=15)


def for_the_gateway() -> QuerySet[Connection]:
    """The others are held by whichever web process their bridge dials."""
    return Connection.objects.filter(
        is_enabled=True, adapter__in=[name for name, each in platforms().items() if not each.is_dialled]
    )


def take_the_free() -> list[Connection]:
    free = for_the_gateway().filter(Q(held_until=None) | Q(held_until__lt=Now()))
    return [taken for pk in free.values_list("pk", flat=True) if (taken := take(free.filter(pk=pk)))]


def take(row: QuerySet[Connection]) -> Connection | None:
    holder = uuid.uuid4()
    fresh: dict[str, Any] = {"reported": Connection.State.CONNECTING, "detail": "", "lacking": {}, "code_to_scan": ""}
    fresh |= {"answer_is_wanted": False}
    row.update(holder=holder, held_until=Now() + DURATION, **fresh)
    return Connection.objects.select_related("persona").filter(holder=holder).first()


def ours(connection: Connection) -> QuerySet[Connection]:
    """Empty once another has taken it, or the operator has changed it."""
    return Connection.objects.filter(pk=connection.pk, holder=connection.holder, revision=connection.revision)


def is_ours(connection: Connection) -> bool:
    return (connection.holder, connection.revision) in _holder(connection.pk)


@prepared
def _holder(connection_id: int) -> QuerySet[Connection, tuple[uuid.UUID | None, int]]:
    return Connection.objects.filter(pk=connection_id).values_list("holder", "revision")


def renew(connection: Connection) -> bool:
    return bool(ours(connection).update(held_until=Now() + DURATION))


def write(connection: Connection, **fields: Any) -> None:
    if ours(connection).update(**fields) and "reported" in fields:
        events.record(events.Kind.CONNECTION, connection.persona_id, connection.pk)


def release(connection: Connection) -> None:
    if Connection.objects.filter(pk=connection.pk, holder=connection.holder).update(holder=None, held_until=None):
        events.record(events.Kind.CONNECTION, connection.persona_id, connection.pk)
