"""Model instances to and from plain SQL."""

from collections.abc import Callable, Collection, Sequence
from functools import cache
from typing import Any, Generic, TypeVar

from django.db import DEFAULT_DB_ALIAS
from django.db.models import Model
from pydantic_core import to_json

from athena.core import sql
from athena.core.fields import PhraseField, PhraseJSONField
from athena.core.phrases import decoded, encoded

Row = TypeVar("Row", bound=Model)


def as_json(value: Any) -> str:
    return to_json(value, fallback=str).decode()


class Columns(Generic[Row]):
    """A select list, and the way back from its rows to instances.

    In `Columns(Stimulus, "message", "message.sender")` the statement must call its tables `stimulus`, `message` and
    `sender`. Columns that the statement adds after these are ignored.
    """

    def __init__(self, model: type[Row], *joined: str, without: Collection[str] = ()) -> None:
        self._parts: list[tuple[str, str, str, Any, list[str], slice, int]] = []
        self._columns: list[str] = []
        models: dict[str, Any] = {"": model}
        for path in ("", *joined):
            owner, _, name = path.rpartition(".")
            models[path] = models[owner]._meta.get_field(name).related_model if path else model
            fields = [each for each in models[path]._meta.concrete_fields if each.name not in without]
            start, key = len(self._columns), fields.index(models[path]._meta.pk)
            self._columns += [f'"{name or each.model._meta.model_name}"."{each.column}"' for each in fields]
            names = [each.attname for each in fields]
            self._parts.append((path, owner, name, models[path], names, slice(start, len(self._columns)), start + key))

    def __str__(self) -> str:
        return ", ".join(self._columns)

    def all(self, rows: sql.Rows) -> list[Row]:
        made: dict[tuple[str, Any], Any] = {}
        return [self._read(row, made) for row in rows]

    def first(self, rows: sql.Rows) -> Row | None:
        return self._read(rows[0], {}) if rows else None

    def _read(self, row: tuple[Any, ...], made: dict[tuple[str, Any], Any]) -> Any:
        found = {}
        for path, owner, name, model, names, span, key in self._parts:
            if row[key] is not None:
                if (path, row[key]) not in made:
                    made[path, row[key]] = new = model.from_db(DEFAULT_DB_ALIAS, names, row[span])
                    _convert_phrases(model, vars(new), decoded)
                found[path] = made[path, row[key]]
                if path:
                    setattr(found[owner], name, found[path])
        return found.get("")


def insert(rows: Sequence[Model], *, unless_there: bool = False) -> None:
    """Like `bulk_create`, for rows of one table that hold no bytes. Rows with no id have one once it is sent."""
    if not rows:
        return
    needs_ids = rows[0].pk is None and not unless_there
    text, fields = _insertion(type(rows[0]), has_ids=rows[0].pk is not None)

    def note_ids(ids: sql.Rows) -> None:
        for row, (pk,) in zip(rows, ids, strict=True):
            row.pk = pk

    for row in rows:
        row._state.adding, row._state.db = False, DEFAULT_DB_ALIAS
    ending = "RETURNING id" if needs_ids else "ON CONFLICT DO NOTHING" if unless_there else ""
    values = as_json(
        [
            _convert_phrases(type(row), {each.column: each.pre_save(row, True) for each in fields}, encoded)
            for row in rows
        ]
    )
    sql.execute(f"{text} {ending}", note_ids if needs_ids else None, rows=values)


def update(row: Model, **changes: Any) -> None:
    """Sets these columns, on the instance and in its row."""
    for name, value in changes.items():
        setattr(row, name, value)
    table, key, names = row._meta.db_table, row._meta.pk.column, ", ".join(f'"{name}"' for name in changes)
    given = f"SELECT {names} FROM json_populate_record(NULL::{table}, %(changes)s)"
    values = as_json(_convert_phrases(type(row), changes, encoded))
    sql.execute(f"UPDATE {table} SET ({names}) = ({given}) WHERE {key} = %(id)s", id=row.pk, changes=values)


def ask_new_ids(model: type[Model], count: int) -> sql.Pending[list[int]]:
    """With its id known beforehand, a row and the rows that point at it can be written in one batch."""
    return sql.query(f"SELECT {next_id(model)} FROM generate_series(1, %(count)s::int)", sql.column, count=count)


def next_id(model: type[Model]) -> str:
    return f"nextval(pg_get_serial_sequence('{model._meta.db_table}', 'id'))"


def last_id(model: type[Model]) -> str:
    """SQL for the id of the row that this connection has just inserted."""
    return f"currval(pg_get_serial_sequence('{model._meta.db_table}', 'id'))"


def _convert_phrases(model: type[Model], values: dict[str, Any], convert: Callable[[Any], Any]) -> dict[str, Any]:
    """In place. No other field needs converting, so none is asked to."""
    for name in _phrase_columns(model):
        if name in values:
            values[name] = convert(values[name])
    return values


@cache
def _phrase_columns(model: type[Model]) -> list[str]:
    kinds = PhraseField | PhraseJSONField
    return [each.name for each in model._meta.concrete_fields if isinstance(getattr(each, "base_field", each), kinds)]


@cache
def _insertion(model: type[Model], *, has_ids: bool) -> tuple[str, list[Any]]:
    table = model._meta.db_table
    fields = [each for each in model._meta.concrete_fields if has_ids or not each.auto_created]
    names = ", ".join(f'"{each.column}"' for each in fields)
    return f"INSERT INTO {table} ({names}) SELECT {names} FROM json_populate_recordset(NULL::{table}, %(rows)s)", fields
