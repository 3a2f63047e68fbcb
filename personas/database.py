"""Database habits that every layer shares."""

from django.db import connection


def release_connection() -> None:
    """Hand this thread's connection back to the pool before a long wait."""
    if not connection.in_atomic_block:
        connection.close()


def lock_until_commit(name: str) -> None:
    """Make transactions that use the same name run one at a time, across all processes."""
    with connection.cursor() as cursor:
        cursor.execute("SELECT pg_advisory_xact_lock(hashtextextended(%s, 0))", [name])
