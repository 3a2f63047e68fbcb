"""What keeps a redelivery or a second import from bringing back what was forgotten."""

import hashlib
import json
from collections.abc import Iterable, Mapping
from datetime import datetime

from django.utils import timezone

from athena.core import sql
from channels_app.keys import Key
from channels_app.models import Tombstone

_LAID = """
SELECT digest, created_at FROM channels_app_tombstone WHERE persona_id = %(persona)s AND digest = ANY(%(digests)s)
"""


def digest(*identifiers: object) -> str:
    return hashlib.sha256(json.dumps(list(map(str, identifiers))).encode()).hexdigest()


def of_message(channel: Key, message_id: str) -> str:
    return digest("message", channel, message_id)


def of_person(identity: Key) -> str:
    return digest("person", identity)


def of_channel(channel: Key) -> str:
    return digest("channel", channel)


def of_membership(channel: Key, sender_id: str) -> str:
    return digest("membership", channel, sender_id)


def of_memory(memory_id: int) -> str:
    return digest("memory", memory_id)


def lay(persona_id: int, digests: Iterable[str]) -> None:
    lay_at(persona_id, dict.fromkeys(digests, timezone.now()))


def lay_at(persona_id: int, times: Mapping[str, datetime]) -> None:
    stones = [Tombstone(persona_id=persona_id, digest=each, created_at=time) for each, time in times.items()]
    Tombstone.objects.bulk_create(
        stones,
        batch_size=5000,
        update_conflicts=True,
        unique_fields=["persona", "digest"],
        update_fields=["created_at"],
    )


def laid(persona_id: int, digests: Iterable[str]) -> dict[str, datetime]:
    return ask_laid(persona_id, digests).get()


def ask_laid(persona_id: int, digests: Iterable[str]) -> sql.Pending[dict[str, datetime]]:
    return sql.query(_LAID, dict, persona=persona_id, digests=list(digests))
