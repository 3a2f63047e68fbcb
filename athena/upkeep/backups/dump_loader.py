"""Filling the database from a dump, with none of the dump's SQL run.

The tables are made by our own migrations. Of the dump, only the rows and the numbers of sequences are read.
"""

import re
from collections.abc import Collection, Iterator
from pathlib import Path
from typing import IO, Any

import psycopg
from django.db import connection, transaction
from django.db.migrations.executor import MigrationExecutor
from django.db.migrations.recorder import MigrationRecorder
from psycopg import sql

from athena.core.phrases import phrase
from athena.upkeep.backups.archive import Report
from athena.upkeep.backups.database import SESSIONS, our_tables
from personas.errors import AthenaError

_PIECE = 1 << 20  # a line can hold a whole video
_SCHEMA = r'(?:\w+|"[^"]+")\.'
_ROWS = re.compile(rf'COPY {_SCHEMA}"?(.+?)"? \((.*)\) FROM stdin;\n')
_NUMBER = re.compile(rf"SELECT pg_catalog\.setval\('{_SCHEMA}(\w+)', (\d{{1,18}}), true\);\n")
_FOREIGN_KEYS = """
SELECT relname, conname, pg_get_constraintdef(key.oid) FROM pg_constraint key JOIN pg_class ON pg_class.oid = conrelid
WHERE contype = 'f' AND conrelid = ANY(%s::regclass[])
"""


@transaction.atomic
def load(dump: Path, migrations: Collection[str], report: Report) -> None:
    """It replaces every table or none, and leaves them as they were after these migrations."""
    with connection.cursor() as wrapper, dump.open("rb") as file:
        cursor = wrapper.cursor
        cursor.execute("SET CONSTRAINTS ALL IMMEDIATE")  # a table with checks pending cannot be altered
        cursor.execute(sql.SQL("DROP TABLE IF EXISTS {} CASCADE").format(_listed(our_tables())))
        _migrate_to(migrations)
        tables = our_tables()
        cursor.execute(sql.SQL("TRUNCATE {}").format(_listed(tables)))
        keys = cursor.execute(_FOREIGN_KEYS, [tables]).fetchall()
        for table, name, _ in keys:  # checking each once at the end is much faster than row by row
            cursor.execute(sql.SQL("ALTER TABLE {} DROP CONSTRAINT {}").format(*map(sql.Identifier, (table, name))))
        numbers = _fill(cursor, file, tables, report)
        for table, name, definition in keys:
            adding = sql.SQL("ALTER TABLE {} ADD CONSTRAINT {} ").format(*map(sql.Identifier, (table, name)))
            cursor.execute(adding + sql.SQL(definition))
        if {".".join(key) for key in MigrationRecorder(connection).applied_migrations()} != set(migrations):
            raise AthenaError(phrase("Its database is not of the version that its manifest names."))
        for table in tables:
            _number_on(cursor, table, numbers)
        cursor.execute(sql.SQL("ANALYZE {}").format(_listed(tables)))


def _migrate_to(migrations: Collection[str]) -> None:
    executor = MigrationExecutor(connection)
    executor.recorder.ensure_schema()
    every = executor.migration_plan(executor.loader.graph.leaf_nodes())
    executor.migrate([], [step for step in every if str(step[0]) in migrations])


def _fill(cursor: psycopg.Cursor[Any], file: IO[bytes], tables: list[str], report: Report) -> dict[str, int]:
    """Returns where each sequence stood."""
    numbers, unfilled = {}, set(tables) - {SESSIONS}
    while line := file.readline(_PIECE).decode(errors="replace"):
        if found := _NUMBER.fullmatch(line):
            numbers[found[1]] = int(found[2])
        elif (found := _ROWS.fullmatch(line)) and found[1] in unfilled:
            unfilled.remove(found[1])
            _copy(cursor, found[1], [name.strip('"') for name in found[2].split(", ")], _rows(file))
        elif found:
            report(phrase("Left out, since it is not a table of Athena's: {!r}.", found[1]))
            for _ in _rows(file):
                pass
    if unfilled:
        raise AthenaError(phrase("Its database lacks the table {}.", min(unfilled)))
    return numbers


def _copy(cursor: psycopg.Cursor[Any], table: str, columns: list[str], rows: Iterator[bytes]) -> None:
    described = cursor.execute(sql.SQL("SELECT * FROM {} LIMIT 0").format(sql.Identifier(table))).description
    if sorted(columns) != sorted(each.name for each in described or ()):
        raise AthenaError(phrase("Its table {} does not have the columns that Athena's has.", table))
    try:
        with cursor.copy(sql.SQL("COPY {} ({}) FROM STDIN").format(sql.Identifier(table), _listed(columns))) as copy:
            for piece in rows:
                copy.write(piece)
    except (psycopg.DataError, psycopg.IntegrityError) as error:  # its own words would quote the row
        raise AthenaError(
            phrase("Its table {} holds a row that does not fit ({}).", table, type(error).__name__)
        ) from None


def _rows(file: IO[bytes]) -> Iterator[bytes]:
    is_new_line = True
    while piece := file.readline(_PIECE):
        if is_new_line and piece == b"\\.\n":
            return
        is_new_line = piece.endswith(b"\n")
        yield piece
    raise AthenaError(phrase("Its database is cut short."))


def _number_on(cursor: psycopg.Cursor[Any], table: str, numbers: dict[str, int]) -> None:
    """Past the ids of deleted rows too, which tombstones and audiences may still hold."""
    introspection: Any = connection.introspection
    for sequence in introspection.get_sequences(cursor, table):
        last = sql.SQL("greatest(max({}), %s)").format(sql.Identifier(sequence["column"]))
        query = sql.SQL("SELECT setval(%s, nullif({}, 0)) FROM {}").format(last, sql.Identifier(table))
        cursor.execute(query, [sequence["name"], numbers.get(sequence["name"], 0)])


def _listed(names: Collection[str]) -> sql.Composed:
    return sql.SQL(", ").join(map(sql.Identifier, names))
