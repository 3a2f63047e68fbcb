"""Remembering what was read from tables that seldom change, such as options and endpoints.

Each message asks PostgreSQL for one number, the version of all those tables. It is made from the rows' own
versions, so any write changes it, whoever makes it. Roles, tokens, audiences and mutes are never cached.
"""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from functools import lru_cache, wraps
from typing import Any, TypeVar, cast

from django.db.models import Model

from athena.core import sql

Reader = TypeVar("Reader", bound=Callable[..., Any])

_tables: dict[str, None] = {}
_version = ContextVar[sql.Pending[Any] | None]("version", default=None)


def cached(*models: type[Model]) -> Callable[[Reader], Reader]:
    """For a function that reads only these tables. Its result is shared, so callers must not change it."""
    _tables.update(dict.fromkeys(model._meta.db_table for model in models))

    def decorate(read: Reader) -> Reader:
        @wraps(read)
        def read_once(*arguments: Any) -> Any:
            if (version := _version.get()) is None:
                return read(*arguments)
            known, key = _known_at(version.get()), (read, arguments)
            if key in known:
                return known[key]
            value = read(*arguments)
            if _ask_version().get() == version.get():  # otherwise the value may belong to another version
                known[key] = value
            return value

        return cast(Reader, read_once)

    return decorate


@contextmanager
def in_use() -> Iterator[None]:
    """Cached functions answer from memory only inside this. The version is read with the next batch."""
    token = _version.set(_version.get() or _ask_version())
    try:
        yield
    finally:
        _version.reset(token)


def check_again() -> None:
    if _version.get():
        _version.set(_ask_version())


def _ask_version() -> sql.Pending[Any]:
    rows = " UNION ALL ".join(f"SELECT xmin, ctid FROM {table}" for table in _tables)
    return sql.query(f"SELECT sum(hashtextextended(xmin || ctid::text, 0))::text FROM ({rows}) versions", sql.first_row)


@lru_cache(maxsize=2)
def _known_at(version: Any) -> dict[Any, Any]:
    return {}
