"""Putting a backup in place. Each step after the journal is written can be run again, which is how `recover` works."""

import os
import shutil
from collections.abc import Callable
from dataclasses import dataclass
from functools import cache
from pathlib import Path
from typing import Any

from django.contrib.contenttypes.models import ContentType
from django.db import transaction
from django.db.migrations.loader import MigrationLoader
from django.utils import timezone
from pydantic import BaseModel

from athena.core.phrases import edited, phrase
from athena.home import Home
from athena.upkeep.backups import (
    access,
    archive,
    dump_loader,
    files,
    forgettings,
    keys,
    later,
    sequences,
    unfinished_work,
)
from athena.upkeep.backups.creation import HOME, KEY, SQL, keep_the_present
from athena.upkeep.backups.database import Database
from athena.upkeep.preparation import prepare_database
from memory.models import VectorSpace
from memory.search import vectors
from personas.errors import AthenaError, InvalidFile

JOURNAL = "journal.json"


class Journal(BaseModel):
    previous: Path
    manifest: archive.Manifest
    present: later.Later
    named: list[later.Later]
    found: list[later.Later]
    doors: access.Credentials
    connections: list[dict[str, Any]]
    numbers: sequences.Numbers
    is_undoing: bool = False


def access_before(home: Home) -> access.Credentials:
    """Once there is a journal, the database may be anyone's."""
    try:
        return Journal.model_validate_json((home.restoring / JOURNAL).read_bytes()).doors
    except FileNotFoundError:
        return access.gather()


def check_restorable(manifest: archive.Manifest, name: str) -> None:
    if SQL not in manifest.files:
        raise InvalidFile(phrase("holds no database."), file=name)
    if set(manifest.migrations) - _known_migrations():
        raise InvalidFile(phrase("was made by a newer Athena ({}). Upgrade first.", manifest.athena), file=name)


@dataclass(frozen=True)
class Restoration:
    home: Home
    database: Database
    report: Callable[[str], None]

    @property
    def unpacked(self) -> Path:
        return self.home.restoring / "unpacked"

    @property
    def journal_file(self) -> Path:
        return self.home.restoring / JOURNAL

    def verify(self, file: Path) -> archive.Manifest:
        check_restorable(archive.manifest_of(file), file.name)
        manifest = self._unpack(file)
        files.drop_stray_links(self.unpacked, self.report)
        return manifest

    def carry_out(self, file: Path, manifest: archive.Manifest, named: list[later.Later]) -> None:
        """After `verify`, and with the server's processes stopped."""
        forgettings.keep_promises()
        previous = keep_the_present("restore", self.database)
        self.report(phrase("The previous state is kept in {}", previous))
        self._write(
            Journal(
                previous=previous,
                manifest=manifest,
                present=later.gather(since=min(manifest.created_at, timezone.now())),
                named=named,
                found=later.beside(file, self.report),
                doors=access.gather(),
                connections=access.gather_connections(),
                numbers=sequences.gather(),
            )
        )
        if problem := self.finish_or_undo():
            raise AthenaError(problem)

    def finish_or_undo(self) -> str:
        """Returns why it had to be undone, if it had."""
        journal = Journal.model_validate_json(self.journal_file.read_bytes())
        cause = phrase("It was being undone.")
        if not journal.is_undoing:
            try:
                self._finish(journal)
            except Exception as error:  # whatever it was, `recover` would only meet it again
                cause = edited(str(error), lambda text: " ".join(text.split())) or type(error).__name__
                journal.is_undoing = True
                self._write(journal)
        if journal.is_undoing:
            self._put_in_place(self._unpack(journal.previous))
            access.carry_over(journal.doors, has_same_ids=True)
        os.sync()
        self.journal_file.unlink()
        return phrase("The restore failed, and the previous state is back. {}", cause) if journal.is_undoing else ""

    def clear_up(self) -> None:
        if not self.journal_file.exists():
            shutil.rmtree(self.unpacked, ignore_errors=True)  # first, since the server goes on once the rest is gone
            shutil.rmtree(self.home.restoring, ignore_errors=True)

    def _unpack(self, file: Path) -> archive.Manifest:
        shutil.rmtree(self.unpacked, ignore_errors=True)
        self.unpacked.mkdir(mode=0o700, parents=True)
        return archive.unpack(file, self.unpacked)

    def _finish(self, journal: Journal) -> None:
        self._put_in_place(journal.manifest)
        files.check_names()
        has_same_ids = journal.numbers.founded_at in (None, sequences.founded_at())
        sequences.carry_over(journal.numbers)
        taken_at = min(journal.manifest.created_at, journal.present.at)  # a clock may have been set back
        if journal.present.follows(taken_at):
            access.carry_over_connections(journal.connections)
        secret = self.unpacked / HOME / KEY
        if dropped := keys.adopt(secret.read_text().strip() if secret.exists() else ""):
            self.report(
                phrase("Stored keys that this secret.key cannot read: {}. Enter them again in the console.", dropped)
            )
        access.carry_over(journal.doors, has_same_ids=has_same_ids)
        later.carry_over(
            journal.present, named=journal.named, found=journal.found, taken_at=taken_at, report=self.report
        )
        files.offer_servers(self.unpacked, self.report)
        unfinished_work.hold_still()
        unfinished_work.empty_redis()

    def _put_in_place(self, manifest: archive.Manifest) -> None:
        dump_loader.load(self.unpacked / SQL, manifest.migrations, self.report)
        ContentType.objects.clear_cache()
        prepare_database(self.report)
        with transaction.atomic():
            for width in VectorSpace.objects.filter(width__gt=0).values_list("width", flat=True).distinct():
                vectors.create_index(width)  # no migration makes these
        files.put_in_place(self.unpacked)

    def _write(self, journal: Journal) -> None:
        draft = self.journal_file.with_suffix(".new")
        draft.write_text(journal.model_dump_json())
        os.sync()  # the unpacked files too must outlast a power cut
        draft.replace(self.journal_file)


@cache
def _known_migrations() -> set[str]:
    return {".".join(key) for key in MigrationLoader(None).disk_migrations}
