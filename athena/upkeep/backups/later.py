"""What happened after a backup, and must outlast its restore.

It is read from the installation that is being replaced, and from forgettings files, which bring it to a new home.
It holds no text from a chat and no key.
"""

import os
import tempfile
from contextlib import suppress
from datetime import datetime, timedelta
from pathlib import Path
from typing import Literal

from django.conf import settings
from django.core.cache import cache
from django.db import transaction
from django.db.models import Max
from django.utils import timezone
from pydantic import AwareDatetime, BaseModel, ValidationError

from athena.core import storage
from athena.core.encoding import decode
from athena.core.phrases import phrase
from athena.safety import policy
from athena.safety.models import GoodRules
from athena.upkeep.backups import access, backup_folder, costs, files, forgettings, ledger, restrictions, sequences
from athena.upkeep.backups.archive import SCRATCH, Report
from athena.upkeep.models import RevokedToken
from channels_app.models import Tombstone
from channels_app.tombstones import digest
from memory.models import Timer
from personas.errors import InvalidFile

SAFETY = "safety.yaml"
_WRITTEN, _FRESH_SECONDS = "upkeep:forgettings", 3600
_USAGE_IN_A_FILE = timedelta(days=1)  # all that a budget counts


class Later(BaseModel):
    format: Literal[1]
    at: AwareDatetime
    founded_at: AwareDatetime | None
    history: ledger.Ledger
    stones: ledger.Stones
    facts: restrictions.Facts
    revoked: list[str]
    calls: costs.Calls
    safety: str | None

    def follows(self, taken_at: datetime) -> bool:
        """Whether it is a later state of the database that has just been loaded."""
        is_ours = self.founded_at == sequences.founded_at() and self.history.knows(ledger.read(), taken_at)
        return is_ours and self.at >= taken_at


def gather(*, since: datetime) -> Later:
    safety = None
    with suppress(InvalidFile):
        safety = policy.in_force().text
    return Later(
        format=1,
        at=timezone.now(),
        founded_at=sequences.founded_at(),
        history=ledger.read(),
        stones=forgettings.gather(),
        facts=restrictions.gather(),
        revoked=list(RevokedToken.objects.values_list("digest", flat=True)),
        calls=costs.gather(since),
        safety=safety,
    )


def write(target: Path) -> None:
    with tempfile.TemporaryDirectory(dir=target.parent, prefix=SCRATCH) as folder:
        (draft := Path(folder, "draft")).touch(mode=0o600)
        with draft.open("w") as file:
            print(gather(since=timezone.now() - _USAGE_IN_A_FILE).model_dump_json(), file=file, flush=True)
            os.fsync(file.fileno())
        draft.replace(target)


def own_file() -> Path:
    """Named for this copy of the installation, so that a new home's does not replace one that was brought there."""
    return backup_folder.folder() / f"forgettings-{digest(sequences.founded_at(), ledger.read().copied_at)[:12]}.json"


def keep_up() -> None:
    """Once a round. A forgetting or a revocation is written at once, and the rest within the hour."""
    marks = (Tombstone.objects.aggregate(Max("created_at")), RevokedToken.objects.count())
    if (own_file().exists() or backup_folder.listed()) and cache.get(_WRITTEN) != marks:
        write(own_file())
        cache.set(_WRITTEN, marks, _FRESH_SECONDS)


def read(file: Path) -> Later:
    try:
        return Later.model_validate_json(decode(file.read_bytes(), file=file.name, limit=1 << 30))
    except (ValidationError, InvalidFile):
        raise InvalidFile("is damaged, or is not a forgettings file of this Athena.", file=file.name) from None


def beside(backup: Path, report: Report) -> list[Later]:
    found = []
    for folder in {backup.resolve().parent, backup_folder.folder().resolve()}:
        for file in folder.glob("forgettings-*.json"):
            try:
                found.append(read(file))
            except InvalidFile as error:
                report(str(error))
    return found


@transaction.atomic
def carry_over(present: Later, *, named: list[Later], found: list[Later], taken_at: datetime, report: Report) -> None:
    """Into a database that has just been restored. `named` and `found` are from files."""
    history = ledger.read()
    beside_it = [] if present.follows(taken_at) else [each for each in found if each.follows(taken_at)]
    sources = sorted([present, *named, *beside_it], key=lambda each: each.at)
    later = [each for each in sources if each.follows(taken_at)]
    absent = forgettings.merged(history.stones, *(each.history.stones for each in sources))
    forgettings.carry_over(forgettings.of_those_here(absent), has_same_ids=bool(later))
    for source in sources:
        if source is not present:
            report(phrase("Took along what was forgotten and narrowed until {:%Y-%m-%d %H:%M} UTC.", source.at))
        _apply(source, taken_at, report)

    if later:
        last = later[-1]
        history = last.history.model_copy(update={} if last is present else {"copied_at": last.at})
        history.note(last.facts, restrictions.gather())
    else:
        history.copied_at = taken_at
        _warn(taken_at, report)
    history.stones = forgettings.not_laid(forgettings.merged(absent, *(each.stones for each in sources)))
    ledger.write(history)

    is_as_shipped = present.safety == Path(policy.__file__).with_name("default.yaml").read_text()
    from_files = [each for each in later if each is not present]
    if later or not is_as_shipped:
        _keep_safety((from_files or [present])[-1].safety, report)


def _apply(source: Later, taken_at: datetime, report: Report) -> None:
    costs.carry_over(source.calls)
    forgettings.carry_over(source.stones, has_same_ids=source.founded_at == sequences.founded_at())
    access.revoke_digests(source.revoked)
    facts = source.history.decided(source.facts, taken_at=taken_at)
    for line in restrictions.narrow(facts, is_later=source.follows(taken_at)):
        report(line)


def _keep_safety(text: str | None, report: Report) -> None:
    """The later rules stay. Which of two files is the stricter is for a person to say."""
    if text is None:
        return
    GoodRules.objects.update_or_create(pk=1, defaults={"text": text})
    if storage.folder() / SAFETY == settings.ATHENA_SAFETY_FILE:
        store = storage.store()
        theirs = store.read(SAFETY) if store.exists(SAFETY) else text.encode()
        store.write(SAFETY, text.encode())
        files.set_aside(SAFETY, theirs, report)


def _warn(taken_at: datetime, report: Report) -> None:
    report(
        phrase(
            "Nothing here says what was forgotten or narrowed after this backup. "
            "If you have its forgettings file, restore again with --forgettings."
        )
    )
    if due := Timer.objects.filter(due_at__range=(taken_at, timezone.now())).count():
        report(phrase("Timers that have come due since, and may have fired in the old home: {}.", due))
