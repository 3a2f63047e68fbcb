"""Sending several prepared statements as one message: `EXECUTE a(…); EXECUTE b(…)`.

psycopg's pipeline would also take one round trip, but it writes each statement apart, which costs twice the time.
"""

import hashlib
import re
from collections.abc import Mapping, Sequence
from functools import lru_cache
from typing import Any
from weakref import WeakKeyDictionary

from psycopg import ClientCursor, Connection, adapters
from psycopg.pq import Format

_PARAMETER = re.compile(r"%\((\w+)\)s")
# Django replaces these two with slower readers of its own.
_LOADERS: dict[int, Any] = {
    (oid := adapters.types[name].oid): adapters.get_loader(oid, Format.TEXT) for name in ("timestamptz", "jsonb")
}

_prepared_on = WeakKeyDictionary[Connection[Any], set[str]]()


def run(connection: Connection[Any], statements: Sequence[tuple[str, Mapping[str, Any]]]) -> list[list[Any]]:
    """The rows of each statement. psycopg quotes the parameters."""
    prepared = _prepared_on.pop(connection, set())  # after a failure, nobody knows which of them exist
    first = [] if prepared else ["DEALLOCATE ALL"]
    commands, values = [], []
    for text, parameters in statements:
        preparation, command, names = _compiled(text)
        if preparation and preparation not in prepared:
            prepared.add(preparation)
            first.append(preparation)
        commands.append(command)
        values += [_plain(parameters[name]) for name in names]
    cursor = ClientCursor(connection)
    for oid, loader in _LOADERS.items():
        cursor.adapters.register_loader(oid, loader)
    cursor.execute("; ".join([*first, *commands]), values)
    _prepared_on[connection] = prepared
    return [cursor.fetchall() if cursor.rownumber is not None else [] for _ in cursor.results()][len(first) :]


@lru_cache(maxsize=512)
def _compiled(text: str) -> tuple[str, str, list[str]]:
    """The command that prepares it, the one that runs it, and the names of its parameters in order."""
    if text in ("BEGIN", "COMMIT"):
        return "", text, []
    name = f"athena_{hashlib.sha256(text.encode()).hexdigest()[:16]}"
    names = list(dict.fromkeys(_PARAMETER.findall(text)))
    numbered = _PARAMETER.sub(lambda found: f"${names.index(found[1]) + 1}", text)
    arguments = f"({', '.join(['%s'] * len(names))})" if names else ""
    return f"PREPARE {name} AS {numbered}", f"EXECUTE {name}{arguments}", names


def _plain(value: Any) -> Any:
    """psycopg writes a list of ids one Python call at a time."""
    if isinstance(value, list) and all(type(each) is int for each in value):
        return "{" + ",".join(map(str, value)) + "}"
    return value
