"""Her chats, people and memories, into her folder and out of it. Each row gets a new id, and keeps its audience."""

import json
from typing import Any

from django.core.exceptions import ObjectDoesNotExist
from django.db import DatabaseError, connection
from django.db.models import SET_NULL, ForeignKey, Model

from athena.core import sql
from athena.core.phrases import phrase
from athena.core.rows import ask_new_ids
from athena.upkeep.records.tables import TABLES, Table
from channels_app import tombstones
from channels_app.models import Channel, Message, Tombstone
from memory import store
from memory.models import Cursor, Memory
from memory.search import index
from personas import presence
from personas.config import check_changes
from personas.errors import Conflict, InvalidFile
from personas.formats import records
from personas.formats.records import Records
from personas.models import Persona
from personas.options import PER_CHANNEL

BATCH = 1000
NOWHERE = 0  # an origin that no chat may hear

Row = dict[str, Any]
NewIds = dict[type[Model], dict[Any, Any]]  # for each model, by the id in the records


def write(persona: Persona) -> dict[str, bytes]:
    files, ids = {}, NewIds()
    for table in TABLES:
        rows = list(table.rows_of(persona).values(*(each.attname for each in table.fields)))
        ids[table.model] = {(pk := row[table.model._meta.pk.attname]): pk for row in rows}
        rows = [row for row in rows if _relink(table, row, ids)]
        ids[table.model] = {(pk := row[table.model._meta.pk.attname]): pk for row in rows}
        if rows:
            lines = (json.dumps(row, ensure_ascii=False, default=str) + "\n" for row in rows)
            files[records.path_of(table.name)] = "".join(lines).encode()
    return files


def load(persona: Persona, found: Records) -> None:
    if unknown := sorted(set(found.tables) - {table.name for table in TABLES}):
        raise InvalidFile(phrase("is from a newer Athena. Upgrade this one first."), file=records.path_of(unknown[0]))
    if persona.channels.exists() or persona.people.exists():
        raise Conflict(
            phrase(
                "{} already has chats of her own, and two pasts cannot be merged. Import her as a new persona.", persona
            )
        )
    ids = NewIds()
    for table in TABLES:
        try:
            _insert(persona, table, list(found.rows(table.name)), ids)
        except (DatabaseError, KeyError, TypeError) as error:
            cause = phrase("is damaged ({}).", str(error).partition("\n")[0][:200])
            raise InvalidFile(cause, file=records.path_of(table.name)) from None
    for options in persona.channels.values_list("options", flat=True):
        if not isinstance(options, dict) or set(options) - set(PER_CHANNEL):
            raise InvalidFile(phrase("is damaged ({}).", "options"), file=records.path_of("chats"))
        check_changes(options)
    _index(persona)
    # A forgotten memory is known by its id, which here may be another's.
    Tombstone.objects.filter(persona=persona, digest__in=map(tombstones.of_memory, ids[Memory].values())).delete()
    presence.change(persona.pk, timers_are_paused=True)  # the installation that she came from may still be running


def _relink(table: Table, row: Row, ids: NewIds) -> bool:
    """Point it at the new ids. False if it cannot do without a row that is not there."""
    for field in table.fields:
        if isinstance(field, ForeignKey) and row.get(field.attname) is not None:
            row[field.attname] = ids[field.related_model].get(row[field.attname])
            if row[field.attname] is None and field.remote_field.on_delete is not SET_NULL:
                return False
    return True


def _insert(persona: Persona, table: Table, rows: list[Row], ids: NewIds) -> None:
    meta = table.model._meta
    key, old_ids = meta.pk.attname, [row[meta.pk.attname] for row in rows]
    if isinstance(meta.pk, ForeignKey):  # its key is that of the row that it extends
        ids[table.model] = {old: ids[meta.pk.related_model][old] for old in old_ids}
    else:
        ids[table.model] = dict(zip(sorted(old_ids), sorted(ask_new_ids(table.model, len(rows)).get()), strict=True))
        for row in rows:
            row[key] = ids[table.model][row[key]]
    for row in rows:
        _check(table, row)
        if not _relink(table, row, ids):
            raise KeyError("it points at a row that is not there")
        if table.model is Memory:
            row["origins"] = sorted(ids[Channel].get(each, NOWHERE) for each in row["origins"])
        if table.model is Cursor:
            done = (new for old, new in ids[Message].items() if old <= row["history_consolidated"])
            row["history_consolidated"] = max(done, default=0)
    blank = {each.attname: each.get_default() for each in meta.local_concrete_fields}
    columns = ", ".join(map(connection.ops.quote_name, blank))
    for start in range(0, len(rows), BATCH):
        batch = [blank | row | {"persona_id": persona.pk} for row in rows[start : start + BATCH]]
        sql.execute(
            f"INSERT INTO {meta.db_table} ({columns}) "
            f"SELECT {columns} FROM json_populate_recordset(NULL::{meta.db_table}, %(rows)s)",
            rows=json.dumps(batch, default=str),
        )


def _check(table: Table, row: Row) -> None:
    fields = {each.attname: each for each in table.fields}
    for name, value in row.items():
        if name not in fields:
            raise KeyError(f"{name} is not a column")
        if fields[name].choices and value and value not in dict(fields[name].flatchoices):
            raise KeyError(f"{name} cannot be {value}")


def _index(persona: Persona) -> None:
    for channel in persona.channels.all():
        talk = list(channel.messages.exclude(act=Message.Act.COMMAND).order_by("pk"))
        for start in range(0, len(talk), BATCH):
            index.add_messages(channel, talk[start : start + BATCH])
    learned = persona.memories.filter(is_authored=False).exclude(kind=Memory.Kind.PASSAGE)
    store.add_to_index(map(_in_its_layer, store.with_layers(learned.order_by("pk"))))


def _in_its_layer(memory: Memory) -> Memory:
    try:
        return store.in_its_layer(memory)
    except ObjectDoesNotExist:
        raise InvalidFile(phrase("is missing."), file=records.path_of(f"memories-{memory.kind}")) from None
