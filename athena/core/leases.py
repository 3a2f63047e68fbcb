"""The one way to claim work: a lease on its row. It runs out unless it is renewed, so a dead worker keeps nothing."""

import logging
import threading
import time
import uuid
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from datetime import datetime, timedelta
from functools import cache
from typing import Any

from django.db import connection, models, transaction
from django.db.models import Q, QuerySet
from django.utils import timezone

from athena.core import sql

DURATION = timedelta(seconds=15)
RENEW_SECONDS = 4

# With the setting, PostgreSQL ends the transaction of a worker that froze, which would keep the row locked.
_PROLONG = """
UPDATE {table} SET expires_at = %(until)s WHERE {key} = %(id)s AND holder = %(holder)s
RETURNING set_config('idle_in_transaction_session_timeout', %(patience)s, true)
"""

logger = logging.getLogger(__name__)


class LeaseLost(Exception):
    """The work may record and do nothing more. Whoever holds it next decides whether it runs again."""


class Leased(models.Model):
    """A row that one worker at a time may hold."""

    holder = models.UUIDField(null=True)
    expires_at = models.DateTimeField(null=True)

    class Meta:
        abstract = True

    @property
    def is_held(self) -> bool:
        return self.expires_at is not None and self.expires_at > timezone.now()


@dataclass(eq=False)
class Lease:
    model: Any
    id: Any
    holder: uuid.UUID = field(default_factory=uuid.uuid4)
    is_fenced: bool = False

    def row(self) -> QuerySet[Any]:
        """Empty once the lease is another's."""
        rows: QuerySet[Any] = self.model.objects.all()
        return rows.filter(pk=self.id, holder=self.holder)

    def release(self, **changes: Any) -> bool:
        return bool(self.row().update(holder=None, expires_at=None, **changes))

    @contextmanager
    def fence(self, first_of_all: Callable[[], None] = lambda: None) -> Iterator[None]:
        """A transaction that commits only if the lease is still ours, and keeps it ours until then."""
        if self.is_fenced:
            yield
            return
        prolong = _PROLONG.format(table=self.model._meta.db_table, key=self.model._meta.pk.column)
        patience = "0" if connection.in_atomic_block else f"{DURATION.seconds}s"
        with sql.transaction():
            first_of_all()
            sql.require(prolong, LeaseLost, id=self.id, holder=self.holder, until=next_expiry(), patience=patience)
            self.is_fenced = True
            try:
                yield
            finally:
                self.is_fenced = False


_renewed: set[Lease] = set()


def next_expiry() -> datetime:
    return timezone.now() + DURATION


def is_free() -> Q:
    return Q(expires_at=None) | Q(expires_at__lte=timezone.now())


def take(rows: QuerySet[Any], pk: Any, **changes: Any) -> Lease | None:
    """None unless that row is among `rows`. Of several workers who try at once, one gets it."""
    lease = Lease(rows.model, pk)
    return lease if rows.filter(pk=pk).update(holder=lease.holder, expires_at=next_expiry(), **changes) else None


@contextmanager
def renewed(lease: Lease) -> Iterator[None]:
    _start_renewing()
    _renewed.add(lease)
    try:
        yield
    finally:
        _renewed.discard(lease)


@cache
def _start_renewing() -> None:
    threading.Thread(target=_renew_for_ever, name="leases", daemon=True).start()


def _renew_for_ever() -> None:
    while True:
        time.sleep(RENEW_SECONDS)
        try:
            _renew(_renewed.copy())
        except Exception as error:  # the database may be back by the next renewal
            logger.warning("Leases could not be renewed: %s", error)
        connection.close()


def _renew(held: set[Lease]) -> None:
    for model in {lease.model for lease in held}:
        ours = [lease for lease in held if lease.model is model]
        rows = model.objects.filter(pk__in=[each.id for each in ours], holder__in=[each.holder for each in ours])
        with transaction.atomic():  # a row that is locked must not hold up the others
            unlocked = rows.select_for_update(no_key=True, skip_locked=True).values("pk")
            model.objects.filter(pk__in=unlocked).update(expires_at=next_expiry())
