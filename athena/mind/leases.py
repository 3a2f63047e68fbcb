"""One turn at a time in each lane, on any number of workers. Time is the database's, so clocks need not agree."""

import threading
import uuid
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from datetime import timedelta
from typing import Any

from django.db import Error, connection, transaction
from django.db.models import QuerySet
from django.db.models.functions import Now

from athena.core.statements import first, run
from athena.mind.models import Lease

DURATION = timedelta(seconds=15)
RENEW_SECONDS = 4

_TAKE = """
INSERT INTO mind_lease (persona_id, channel_id, holder, expires_at)
VALUES ($1::bigint, $2::bigint, $3::uuid, statement_timestamp() + $4::interval)
ON CONFLICT (persona_id, channel_id) DO UPDATE SET holder = excluded.holder, expires_at = excluded.expires_at
WHERE mind_lease.expires_at <= statement_timestamp()
RETURNING id
"""
_PROLONG = """
UPDATE {} SET expires_at = statement_timestamp() + $3::interval WHERE {} = $1 AND holder = $2::uuid
RETURNING CASE WHEN $4::int > 0 THEN set_config('idle_in_transaction_session_timeout', $4::int::text, true) END
"""


class LeaseLost(Exception):
    """This turn may record and do nothing more. Whoever holds the lane next decides whether it runs again."""


@dataclass
class Held:
    id: int
    holder: uuid.UUID
    model: Any = Lease  # or another with a holder and an expires_at
    is_fenced: bool = False

    def row(self) -> QuerySet[Any]:
        rows: QuerySet[Any] = self.model.objects.all()
        return rows.filter(pk=self.id, holder=self.holder)

    def prolong(self, *, idle_seconds: int = 0) -> bool:
        """With `idle_seconds`, PostgreSQL ends this transaction if we fall silent in it for that long."""
        sql = _PROLONG.format(self.model._meta.db_table, self.model._meta.pk.column)
        return bool(run(sql, self.id, self.holder, DURATION, idle_seconds * 1000))

    @contextmanager
    def fence(self, first_of_all: Callable[[], None] = lambda: None) -> Iterator[None]:
        """A transaction that commits only if the lease is still ours, and keeps it ours until then."""
        if self.is_fenced:
            yield
            return
        # A worker that froze, or was cut off, must not keep its lane locked.
        idle_seconds = 0 if connection.in_atomic_block else DURATION.seconds
        with transaction.atomic():
            first_of_all()
            if not self.prolong(idle_seconds=idle_seconds):
                raise LeaseLost
            self.is_fenced = True
            try:
                yield
            finally:
                self.is_fenced = False


@contextmanager
def hold(persona_id: int, channel_id: int | None) -> Iterator[Held | None]:
    holder = uuid.uuid4()
    row = first(run(_TAKE, persona_id, channel_id, holder, DURATION))
    if row is None:
        yield None
        return
    held = Held(row[0], holder)
    try:
        with renewed(held):
            yield held
    finally:
        run("DELETE FROM mind_lease WHERE id = $1::bigint AND holder = $2::uuid", held.id, holder)


@contextmanager
def renewed(held: Held) -> Iterator[None]:
    finished = threading.Event()
    threading.Thread(target=_renew, args=(held, finished), name="lease", daemon=True).start()
    try:
        yield
    finally:
        finished.set()


def held_lanes() -> set[tuple[int, int | None]]:
    return set(Lease.objects.filter(expires_at__gt=Now()).values_list("persona_id", "channel_id"))


def _renew(held: Held, finished: threading.Event) -> None:
    while not finished.wait(RENEW_SECONDS):
        with suppress(Error):  # the database may be back by the next renewal
            held.prolong()
        connection.close()
