"""Which processes were started alone, on any machine. Each holds locks in PostgreSQL, which go when it does."""

import hashlib
import secrets
from collections import Counter
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

import psycopg
from django.conf import settings
from django.db import connection

from athena.core.phrases import phrase
from athena.core.storage import store
from personas.errors import Conflict

ROLES = ("web", "turns", "background", "gateway", "beat")
SILENCE_SECONDS = 30  # after which a machine that vanished no longer counts
STORE_MARK = ".athena-store"
# The first half of each lock's key. The second says which role, which secret key or which store.
_DOOR, _MEMBER, _ROLE, _KEY, _STORE = range(0x41_54_48_00, 0x41_54_48_05)
_HELD = """
SELECT objid FROM pg_locks WHERE locktype = 'advisory' AND granted AND objsubid = 2 AND classid = %s
AND database = (SELECT oid FROM pg_database WHERE datname = current_database())
"""

Session = psycopg.Connection[Any]


def join(role: str) -> Session:
    """It is a member for as long as the session is open and in use."""
    session = _connect(idle_seconds=SILENCE_SECONDS)
    try:
        session.execute("SELECT pg_advisory_lock(%s, 0)", [_DOOR])
        if not _share(session, _MEMBER, 0):
            raise Conflict("A restore is under way. Start this process when it has ended.")
        if not _agrees(session, _KEY, settings.SECRET_KEY.encode()):
            raise Conflict("The processes that are running have another ATHENA_SECRET_KEY. Give all the same one.")
        if not _agrees(session, _STORE, _store_mark()):
            raise Conflict(
                "The processes that are running keep their files elsewhere. "
                "Give all the same ATHENA_FILES: a folder that they share, or a bucket."
            )
        _share(session, _ROLE, ROLES.index(role))
        session.execute("SELECT pg_advisory_unlock(%s, 0)", [_DOOR])
    except BaseException:
        session.close()
        raise
    return session


def running() -> dict[str, int]:
    with connection.cursor() as cursor:
        cursor.execute(_HELD, [_ROLE])
        counts = Counter(index for (index,) in cursor.fetchall())
    return {role: counts[index] for index, role in enumerate(ROLES)}


@contextmanager
def with_nobody_running() -> Iterator[None]:
    """And nobody can start meanwhile."""
    with _connect(idle_seconds=0) as session:
        if session.execute("SELECT pg_try_advisory_lock(%s, 0)", [_MEMBER]).fetchone() != (True,):
            if found := ", ".join(f"{count} {role}" for role, count in running().items() if count):
                raise Conflict(f"Stop every `athena run` process first, on every machine. Still running: {found}.")
            raise Conflict(phrase("Another restore is under way."))
        yield


def _connect(*, idle_seconds: int) -> Session:
    parameters: dict[str, Any] = {"connect_timeout": 10, "tcp_user_timeout": SILENCE_SECONDS * 1000}
    session = psycopg.connect(**(parameters | connection.get_connection_params()), autocommit=True)
    session.execute("SELECT set_config('idle_session_timeout', %s, false)", [f"{idle_seconds}s"])
    return session


def _share(session: Session, kind: int, which: int) -> bool:
    return session.execute("SELECT pg_try_advisory_lock_shared(%s, %s)", [kind, which]).fetchone() == (True,)


def _agrees(session: Session, kind: int, ours: bytes) -> bool:
    which = int.from_bytes(hashlib.sha256(ours).digest()[:3])
    return set(session.execute(_HELD, [kind])) <= {(which,)} and _share(session, kind, which)


def _store_mark() -> bytes:
    """Paths prove nothing: one share has many, and one path may be two disks."""
    if not store().exists(STORE_MARK):
        store().write(STORE_MARK, secrets.token_hex(16).encode())
    return store().read(STORE_MARK)
