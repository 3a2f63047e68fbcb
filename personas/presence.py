"""Whether she is awake, may make contact, and is switched on at all."""

from typing import Any

from django.db.models import QuerySet

from athena.core.statements import first, prepared
from personas.models import Presence


def presence_of(persona_id: int) -> Presence:
    return first(_stored(persona_id)) or Presence(persona_id=persona_id)


def change(persona_id: int, **changes: Any) -> None:
    Presence.objects.update_or_create(persona_id=persona_id, defaults=changes)


@prepared
def _stored(persona_id: int) -> QuerySet[Presence]:
    return Presence.objects.filter(pk=persona_id)
