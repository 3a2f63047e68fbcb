"""Database habits that every layer shares."""

import asyncio
from collections.abc import Callable, Coroutine
from functools import partial
from typing import Any

from django.db import connection

from athena.core import sql


def release_connection() -> None:
    """Hand this thread's connection back to the pool before a long wait."""
    if not connection.in_atomic_block:
        sql.drop_unsent()
        connection.close()


def lock_until_commit(name: str, *, shared: bool = False) -> None:
    """Make transactions that use the same name run one at a time, across all processes. Shared ones run together."""
    function = "pg_advisory_xact_lock_shared" if shared else "pg_advisory_xact_lock"
    sql.execute(f"SELECT {function}(hashtextextended(%(name)s, 0))", name=name)


def then_releasing(function: Callable[..., Any], /, *arguments: Any, **options: Any) -> Any:
    """Calls the function in a thread that lives on, and must not keep a connection."""
    try:
        return function(*arguments, **options)
    finally:
        release_connection()


def in_database(function: Callable[..., Any]) -> Callable[..., Coroutine[Any, Any, Any]]:
    """For async code: the function runs in one of the loop's threads."""
    return partial(asyncio.to_thread, then_releasing, function)
