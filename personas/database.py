"""Database habits that every layer shares."""

from django.db import connection

from personas.statements import run


def release_connection() -> None:
    """Hand this thread's connection back to the pool before a long wait."""
    if not connection.in_atomic_block:
        connection.close()


def lock_until_commit(name: str, *, shared: bool = False) -> None:
    """Make transactions that use the same name run one at a time, across all processes. Shared ones run together."""
    function = "pg_advisory_xact_lock_shared" if shared else "pg_advisory_xact_lock"
    run(f"SELECT {function}(hashtextextended($1::text, 0))", name)
