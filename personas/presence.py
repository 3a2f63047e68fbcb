"""Whether she is awake, may make contact, and is switched on at all."""

from typing import Any

from athena.core import sql
from athena.core.rows import Columns
from personas.models import Presence

_PRESENCE = Columns(Presence)
_OF_A_PERSONA = f"SELECT {_PRESENCE} FROM personas_presence presence WHERE persona_id = %(id)s"


def presence_of(persona_id: int) -> Presence:
    return ask_presence(persona_id).get()


def ask_presence(persona_id: int) -> sql.Pending[Presence]:
    return sql.query(_OF_A_PERSONA, lambda rows: _PRESENCE.first(rows) or Presence(persona_id), id=persona_id)


def change(persona_id: int, **changes: Any) -> None:
    Presence.objects.update_or_create(persona_id=persona_id, defaults=changes)
