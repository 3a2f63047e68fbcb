"""Plain SQL, sent to PostgreSQL in batches. The path of a message uses this, and everything else uses the ORM.

`query` only queues its statement. The first `.get()` sends all that is queued, in one round trip. Inside
`transaction()` writes are queued too, so a transaction with no read in the middle is a single round trip.
"""

import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from functools import cache
from typing import Any, Generic, TypeVar

import psycopg
from django.db import connection
from django.db.transaction import atomic, get_rollback

from athena.core.postgres import batches

Value = TypeVar("Value")
Rows = list[tuple[Any, ...]]


class Pending(Generic[Value]):
    """A value that is worked out when it is first wanted. Functions that return one are named `ask_…`."""

    def __init__(self, work_out: Callable[[], Value]) -> None:
        self.get = cache(work_out)


@dataclass(eq=False)
class _Statement:
    text: str
    parameters: dict[str, Any]
    on_sent: Callable[[Rows], None] | None = None
    refusal: type[Exception] | None = None
    rows: Rows | None = None


class _Batch(threading.local):
    def __init__(self) -> None:
        self.statements: list[_Statement] = []
        self.is_in_a_transaction = False


_batch = _Batch()


def query(text: str, convert: Callable[[Rows], Value], /, **parameters: Any) -> Pending[Value]:
    """Parameters are written `%(name)s`. `convert` makes the value from the rows."""
    _batch.statements.append(statement := _Statement(text, parameters))

    def work_out() -> Value:
        if statement.rows is None:
            if statement not in _batch.statements:  # it was dropped, or its batch failed
                _batch.statements.append(statement)
            _send()
        return convert(statement.rows or [])

    return Pending(work_out)


def column(rows: Rows) -> list[Any]:
    return [row[0] for row in rows]


def first_row(rows: Rows) -> Any:
    return rows[0] if rows else None


def execute(text: str, on_sent: Callable[[Rows], None] | None = None, /, **parameters: Any) -> None:
    _write(_Statement(text, parameters, on_sent))


def require(text: str, refusal: type[Exception], /, *, at_least: int = 1, **parameters: Any) -> None:
    """Unless the statement returns that many rows, the transaction fails, and `refusal` is raised when it is sent."""
    # PostgreSQL itself must fail, since the statements after this one are already on their way.
    guarded = f"WITH found AS ({text}) SELECT 1 / (count(*) >= %(at_least)s)::int FROM found"
    _write(_Statement(guarded, parameters | {"at_least": at_least}, refusal=refusal))


@contextmanager
def transaction() -> Iterator[None]:
    """Django's `atomic`, with batched writes. The ORM can be used inside it. A nested one joins the outer one."""
    if _batch.is_in_a_transaction:
        yield
        return
    is_outermost = not connection.in_atomic_block
    with atomic(), connection.execute_wrapper(_after_the_batch):
        _batch.is_in_a_transaction = True
        try:
            if is_outermost:  # psycopg would spend a round trip on BEGIN, and Django another on COMMIT
                connection.connection.autocommit = True
                execute("BEGIN")
            yield
            if not get_rollback():
                if is_outermost:
                    execute("COMMIT")
                _send()
        finally:
            _batch.is_in_a_transaction, _batch.statements = False, []


def drop_unsent() -> None:
    """Of reads that nobody turned out to want. One that is wanted after all is sent then."""
    _batch.statements = []


def _write(statement: _Statement) -> None:
    _batch.statements.append(statement)
    if not _batch.is_in_a_transaction:
        _send()


def _after_the_batch(run: Callable[..., Any], *arguments: Any) -> Any:
    _send()
    return run(*arguments)


def _send() -> None:
    statements, _batch.statements = _batch.statements, []
    if not statements:
        return
    connection.ensure_connection()
    with connection.wrap_database_errors:
        try:
            results = batches.run(connection.connection, [(each.text, each.parameters) for each in statements])
        except psycopg.errors.DivisionByZero as error:
            raise next((each.refusal for each in statements if each.refusal), error) from None
    for statement, rows in zip(statements, results, strict=True):
        statement.rows = rows
        if statement.on_sent:
            statement.on_sent(rows)
