"""One holder for each connection, across all machines."""

from typing import Any

from django.db.models import QuerySet

from athena.core import leases
from channels_app import events
from channels_app.models import Connection
from channels_app.platforms.registry import platforms


def for_the_gateway() -> QuerySet[Connection]:
    """The others are held by whichever web process their bridge dials."""
    return Connection.objects.filter(
        is_enabled=True, adapter__in=[name for name, each in platforms().items() if not each.is_dialled]
    )


def take_the_free() -> list[Connection]:
    free = for_the_gateway().filter(leases.is_free())
    return [taken for pk in free.values_list("pk", flat=True) if (taken := take(free.filter(pk=pk)))]


def take(row: QuerySet[Connection]) -> Connection | None:
    fresh: dict[str, Any] = {"reported": Connection.State.CONNECTING, "detail": "", "lacking": {}, "code_to_scan": ""}
    lease = leases.take(row, row.values_list("pk", flat=True).first(), answer_is_wanted=False, **fresh)
    return lease.row().select_related("persona").first() if lease else None


def ours(connection: Connection) -> QuerySet[Connection]:
    """Empty once another has taken it, or the operator has changed it."""
    return Connection.objects.filter(pk=connection.pk, holder=connection.holder, revision=connection.revision)


def renew(connection: Connection) -> bool:
    return bool(ours(connection).update(expires_at=leases.next_expiry()))


def write(connection: Connection, **fields: Any) -> None:
    if ours(connection).update(**fields) and "reported" in fields:
        events.record(events.Kind.CONNECTION, connection.persona_id, connection.pk)


def release(connection: Connection) -> None:
    if Connection.objects.filter(pk=connection.pk, holder=connection.holder).update(holder=None, expires_at=None):
        events.record(events.Kind.CONNECTION, connection.persona_id, connection.pk)
