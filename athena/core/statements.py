"""Statements that every message or turn runs: built once by the ORM, and planned once by PostgreSQL.

Building a queryset costs several times as much as running it. Everything else uses the ORM as usual.
"""

import inspect
import json
from collections.abc import Callable, Sequence
from dataclasses import fields, is_dataclass
from datetime import datetime
from functools import cache, lru_cache, wraps
from itertools import count
from typing import Any, ParamSpec, TypeVar
from uuid import UUID

from django.db import DEFAULT_DB_ALIAS
from django.db.models import Expression, Field, ForeignObject, Lookup, Model, QuerySet
from django.db.models.base import ModelState
from django.db.models.query import FlatValuesListIterable, ModelIterable

from athena.core.postgres.running import run

Arguments = ParamSpec("Arguments")
Row = TypeVar("Row")
Stored = TypeVar("Stored", bound=Model)

_as_json = json.JSONEncoder(ensure_ascii=False, default=str).encode
_TYPES: dict[Any, str] = {int: "bigint", str: "text", datetime: "timestamptz", UUID: "uuid"}
_TYPES |= {list[int]: "bigint[]", list[str]: "text[]"}


def prepared(build: Callable[Arguments, QuerySet[Any, Row]]) -> Callable[Arguments, list[Row]]:
    """Turns a function that returns a queryset into one that returns its rows.

    `build` is given placeholders, so it may only pass its arguments to lookups, and lists to `__any`. It is called
    once for each pattern of None among them, and for each value of a keyword-only argument.
    """
    kinds = [each.annotation for each in inspect.signature(build).parameters.values() if each.kind != each.KEYWORD_ONLY]

    @lru_cache(maxsize=64)
    def compiled(are_none: tuple[bool, ...], **constants: Any) -> tuple[str, Callable[[Any], Any]]:
        numbers = count(1)
        slots = [None if is_none else _slot(kind, numbers) for kind, is_none in zip(kinds, are_none, strict=True)]
        return _compile(build(*slots, **constants))  # type: ignore[arg-type]

    @wraps(build)
    def rows(*arguments: Arguments.args, **constants: Arguments.kwargs) -> list[Row]:
        sql, read = compiled(tuple(each is None for each in arguments), **constants)  # type: ignore[arg-type]
        parts = (vars(each).values() if is_dataclass(each) else [each] for each in arguments if each is not None)
        return list(map(read, run(sql, *(value for part in parts for value in part))))

    return rows


def first(rows: Sequence[Row]) -> Row | None:
    return rows[0] if rows else None


def insert(rows: Sequence[Model], *, unless_there: bool = False) -> None:
    """Like `bulk_create`, for rows of one table that hold no bytes."""
    if not rows:
        return
    sql, columns = _insertion(type(rows[0]), unless_there)
    for row in rows:
        row._prepare_related_fields_for_save(operation_name="insert")  # type: ignore[attr-defined]
    keys = run(sql, _as_json([{each.column: each.pre_save(row, True) for each in columns} for row in rows]))
    for row, (key,) in zip(rows, [] if unless_there else keys, strict=not unless_there):
        row.pk, row._state.adding, row._state.db = key, False, DEFAULT_DB_ALIAS


def update(row: Model, **changes: Any) -> None:
    """Sets these columns, on the instance and in its row."""
    for name, value in changes.items():
        setattr(row, name, value)
    table, key, names = row._meta.db_table, row._meta.pk.column, ", ".join(f'"{name}"' for name in changes)
    given = f"SELECT {names} FROM json_populate_record(NULL::{table}, $2::json)"
    run(f"UPDATE {table} SET ({names}) = ({given}) WHERE {key} = $1", row.pk, _as_json(changes))


@Field.register_lookup
@ForeignObject.register_lookup
class _Any(Lookup[Any]):
    """`in`, for a list whose length is not part of the statement."""

    lookup_name, prepare_rhs = "any", False

    def as_sql(self, compiler: Any, connection: Any) -> tuple[str, Any]:
        column, ours = compiler.compile(self.lhs)
        values, theirs = ("%s", [self.rhs]) if self.rhs_is_direct_value() else compiler.compile(self.rhs)
        return f"{column} = ANY({values})", [*ours, *theirs]


class _Slot(Expression):
    def __init__(self, sql: str) -> None:
        super().__init__(output_field=Field())
        self.sql = sql

    def as_sql(self, compiler: Any, connection: Any) -> tuple[str, tuple[()]]:
        return self.sql, ()


def _slot(kind: Any, numbers: "count[int]") -> Any:
    if is_dataclass(kind) and isinstance(kind, type):
        return kind(*(_slot(each.type, numbers) for each in fields(kind)))
    name = next(name for known, name in _TYPES.items() if kind in (known, known | None))
    return _Slot(f"${next(numbers)}::{name}")


def _compile(rows: Any) -> tuple[str, Callable[[Any], Any]]:
    compiler = rows.query.get_compiler(DEFAULT_DB_ALIAS)
    # Constants are written out, or the plan could not use a partial index.
    sql = compiler.connection.ops.compose_sql(*compiler.as_sql())
    converters = compiler.get_converters([column for column, *_ in compiler.select])
    if rows._iterable_class is ModelIterable:
        read = _reader(compiler.klass_info, compiler.select)
    else:
        read = first if rows._iterable_class is FlatValuesListIterable else lambda row: tuple(row[: compiler.col_count])
    return sql, (lambda row: read(next(compiler.apply_converters([row], converters)))) if converters else read


def _reader(shape: dict[str, Any], columns: list[Any]) -> Callable[[Any], Any]:
    """Makes instances as unpickling does, which skips their slow constructor."""
    model = shape["model"]
    places = {columns[at][0].target.attname: at for at in shape["select_fields"]}
    key = places[model._meta.pk.attname]
    joined = [(each, _reader(each, columns)) for each in shape.get("related_klass_infos", ())]

    def read(row: Any) -> Any:
        if row[key] is None:
            return None
        instance, state = model.__new__(model), ModelState()
        state.adding, state.db = False, DEFAULT_DB_ALIAS
        vars(instance).update({name: row[at] for name, at in places.items()}, _state=state)
        for relation, read_other in joined:
            relation["local_setter"](instance, other := read_other(row))
            if other is not None:
                relation["remote_setter"](other, instance)
        return instance

    return read


@cache
def _insertion(model: type[Model], unless_there: bool) -> tuple[str, list[Any]]:
    table, columns = model._meta.db_table, [each for each in model._meta.concrete_fields if not each.auto_created]
    names = ", ".join(f'"{each.column}"' for each in columns)
    given = f"SELECT {names} FROM json_populate_recordset(NULL::{table}, $1::json)"
    ending = "ON CONFLICT DO NOTHING" if unless_there else f"RETURNING {model._meta.pk.column}"
    return f"INSERT INTO {table} ({names}) {given} {ending}", columns


__all__ = ["first", "insert", "prepared", "run", "update"]
