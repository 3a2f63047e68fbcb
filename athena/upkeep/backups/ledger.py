"""What the other tables no longer show, and the next restore must know.

A restore narrows too: it takes back what was granted since. The ledger keeps that from counting as somebody's decision.
"""

from datetime import datetime
from typing import Any

from django.db import transaction
from django.utils import timezone
from pydantic import BaseModel

from athena.core.database import lock_until_commit
from athena.upkeep.backups import restrictions
from athena.upkeep.backups.restrictions import Facts
from athena.upkeep.models import RestoreLedger
from channels_app.models import Tombstone
from personas.models import Persona

Stones = dict[str, dict[str, datetime]]  # by slug, then by digest


class Overruled(BaseModel):
    decided: Any
    left: Any
    at: datetime


class Ledger(BaseModel):
    copied_at: datetime | None = None  # of a copy: until when it knows what happened in the original
    overruled: dict[str, Overruled] = {}
    stones: Stones = {}  # of personas who are not here

    def knows(self, backups: "Ledger", taken_at: datetime) -> bool:
        """Whether this copy of the installation has seen all that happened before that backup."""
        return backups.copied_at == self.copied_at or (self.copied_at is not None and taken_at <= self.copied_at)

    def decided(self, facts: Facts, *, taken_at: datetime) -> Facts:
        """The last word on each, for a backup of that time."""
        return facts | {key: each.decided for key, each in self._standing(facts).items() if taken_at <= each.at}

    def note(self, before: Facts, after: Facts) -> None:
        now = timezone.now()
        words = {key: Overruled(decided=value, left=None, at=now) for key, value in before.items()}
        self.overruled = {
            key: each.model_copy(update={"left": after.get(key)})
            for key, each in (words | self._standing(before)).items()
            if each.decided != after.get(key)
        }

    def _standing(self, facts: Facts) -> dict[str, Overruled]:
        return {key: each for key, each in self.overruled.items() if facts.get(key) == each.left}


def read() -> Ledger:
    return Ledger.model_validate(RestoreLedger.objects.values_list("content", flat=True).first() or {})


def write(ledger: Ledger) -> None:
    RestoreLedger.objects.update_or_create(pk=1, defaults={"content": ledger.model_dump(mode="json")})


@transaction.atomic
def note_deletion(persona: Persona) -> None:
    """Before she is deleted. A backup can bring her back: switched off, and with all that was forgotten or narrowed."""
    lock_until_commit("ledger")
    ledger, now = read(), timezone.now()
    hers = restrictions.facts_of(persona)
    for key, value in (hers | restrictions.as_disabled(persona)).items():
        earlier = ledger.overruled.get(key)
        decided = earlier.decided if earlier and earlier.left == value else value
        ledger.overruled[key] = Overruled(decided=decided, left=None, at=now)
    stones = Tombstone.objects.filter(persona=persona).values_list("digest", "created_at")
    ledger.stones.setdefault(persona.slug, {}).update(stones)
    write(ledger)
