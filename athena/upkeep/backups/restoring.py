"""Putting a backup in place. Each step after the journal is written can be run again, which is how `recover` works."""

import os
import shutil
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

from django.conf import settings
from django.db import DatabaseError
from django.db.migrations.loader import MigrationLoader
from pydantic import BaseModel

from athena.home import Home
from athena.upkeep.backups import archive, forgettings, settling
from athena.upkeep.backups.database import Database
from athena.upkeep.backups.taking import HOME, KEY, SERVERS, SQL, keep_the_present, kept_of
from athena.upkeep.preparation import prepare_database
from personas.errors import AthenaError, InvalidFile


class Journal(BaseModel):
    previous: Path
    has_secrets: bool
    stones: forgettings.Stones
    is_undoing: bool = False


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
        return self.home.restoring / "journal.json"

    def verify(self, file: Path) -> archive.Manifest:
        shutil.rmtree(self.unpacked, ignore_errors=True)
        self.unpacked.mkdir(mode=0o700, parents=True)
        manifest = archive.unpack(file, self.unpacked)
        if SQL not in manifest.files:
            raise InvalidFile("holds no database.", file=file.name)
        if set(manifest.migrations) - {".".join(key) for key in MigrationLoader(None).disk_migrations}:
            raise InvalidFile(f"was made by a newer Athena ({manifest.athena}). Upgrade first.", file=file.name)
        return manifest

    def carry_out(self, manifest: archive.Manifest) -> None:
        """After `verify`, and with the server's processes stopped."""
        stones = forgettings.gather()
        previous = keep_the_present("restore", self.database)
        self.report(f"The previous state is kept in {previous}")
        self._write(Journal(previous=previous, has_secrets=manifest.has_secrets, stones=stones))
        if problem := self.finish_or_undo():
            raise AthenaError(problem)

    def finish_or_undo(self) -> str:
        """Returns why it had to be undone, if it had."""
        journal = Journal.model_validate_json(self.journal_file.read_bytes())
        cause = "It was being undone."
        if not journal.is_undoing:
            try:
                self._finish(journal)
            except (AthenaError, DatabaseError, OSError) as error:
                cause, journal.is_undoing = " ".join(str(error).split()), True
                self._write(journal)
        if journal.is_undoing:
            self.verify(journal.previous)
            self._put_in_place(has_secrets=True)
        self.journal_file.unlink()
        return f"The restore failed, and the previous state is back. {cause}" if journal.is_undoing else ""

    def clear_up(self) -> None:
        if not self.journal_file.exists():
            shutil.rmtree(self.home.restoring, ignore_errors=True)

    def _finish(self, journal: Journal) -> None:
        self._put_in_place(has_secrets=journal.has_secrets)
        prepare_database(self.report)
        forgettings.carry_over(journal.stones)
        settling.hold_still()
        if dropped := settling.drop_unreadable_keys():
            self.report(f"Stored keys that this secret.key cannot read: {dropped}. Enter them again in the console.")

    def _put_in_place(self, *, has_secrets: bool) -> None:
        self.database.load(self.unpacked / SQL)
        for name in (*kept_of(self.unpacked / HOME), *([SERVERS] if has_secrets else [])):
            source, target = self.unpacked / HOME / name, (self.home.path / name).resolve()
            if target.is_dir():
                shutil.rmtree(target)
            target.unlink(missing_ok=True)
            if source.is_dir():
                shutil.copytree(source, target, symlinks=True)
            elif source.exists():
                shutil.copy(source, target)
        if has_secrets:
            shutil.copy(self.unpacked / HOME / KEY, self.home.path / KEY)
            settings.SECRET_KEY = os.environ.get("ATHENA_SECRET_KEY", "").strip() or self.home.secret_key()

    def _write(self, journal: Journal) -> None:
        draft = self.journal_file.with_suffix(".new")
        draft.write_text(journal.model_dump_json())
        os.sync()  # the unpacked files too must outlast a power cut
        draft.replace(self.journal_file)
