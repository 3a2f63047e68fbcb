"""Database habits that every layer shares."""

from typing import Any

from channels.db import database_sync_to_async
from django.db import connection

from athena.core.statements import run


def release_connection() -> None:
    """Hand this thread's connection back to the pool before a long wait."""
    if not connection.in_atomic_block:
        connection.close()


def lock_until_commit(name: str, *, shared: bool = False) -> None:
    """Make transactions that use the same name run one at a time, across all processes. Shared ones run together."""
    function = "pg_advisory_xact_lock_shared" if shared else "pg_advisory_xact_lock"
    run(f"SELECT {function}(hashtextextended($1::text, 0))", name)


def in_database(function: Any) -> Any:
    # Not thread-sensitive: all sockets would otherwise queue for one thread.
    return database_sync_to_async(function, thread_sensitive=False)
