"""What keeps a redelivery or a second import from bringing back what was forgotten."""

import hashlib
import json
from collections.abc import Iterable, Mapping
from datetime import datetime

from django.db.models import QuerySet
from django.utils import timezone

from athena.core.statements import prepared
from channels_app.keys import Key
from channels_app.models import Tombstone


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
    return dict(_among(persona_id, list(digests)))


@prepared
def _among(persona_id: int, digests: list[str]) -> QuerySet[Tombstone, tuple[str, datetime]]:
    return Tombstone.objects.filter(persona=persona_id, digest__any=digests).values_list("digest", "created_at")
