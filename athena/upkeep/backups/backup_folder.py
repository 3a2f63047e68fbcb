"""The backups that are kept in the home's `backups/`."""

import re
import shutil
import time
from collections.abc import Iterable
from contextlib import suppress
from dataclasses import dataclass
from itertools import count
from pathlib import Path

from django.conf import settings
from django.utils import timezone

from athena.core.phrases import phrase
from athena.upkeep.backups import archive
from personas.config import options_for
from personas.errors import Conflict, Invalid, InvalidFile, NotFound

MANUAL, UPLOADED, SCHEDULED = "manual", "uploaded", "scheduled"
BEFORE_RESTORE, BEFORE_MIGRATION = "before-restore", "before-migration"
AUTOMATIC = (SCHEDULED, BEFORE_RESTORE, BEFORE_MIGRATION)
ABANDONED_SECONDS = 6 * 3600
_OURS = re.compile(r"([a-z-]+)-\d{8}-\d{6}(?:-\d+)?\.zip")


@dataclass(frozen=True)
class BackupFile:
    path: Path
    size: int
    modified: float

    @property
    def name(self) -> str:
        return self.path.name

    @property
    def occasion(self) -> str:
        """Empty for a file that someone put there."""
        return named[1] if (named := _OURS.fullmatch(self.name)) else ""


def folder() -> Path:
    (path := Path(settings.ATHENA_HOME, "backups")).mkdir(mode=0o700, exist_ok=True)
    return path


def listed() -> list[BackupFile]:
    """Newest first."""
    found = []
    for path in folder().glob("*.zip"):
        with suppress(FileNotFoundError):
            if path.is_file() and path.name.isprintable():
                found.append(BackupFile(path, path.stat().st_size, path.stat().st_mtime))
    return sorted(found, key=lambda each: (each.modified, each.name), reverse=True)


def find(name: str) -> BackupFile:
    if found := next((each for each in listed() if each.name == name), None):
        return found
    raise NotFound(f"There is no backup named {name!r}.")


def new_file(occasion: str) -> Path:
    stem = f"{occasion}-{timezone.now():%Y%m%d-%H%M%S}"
    paths = (folder() / f"{stem}{f'-{number}' if number > 1 else ''}.zip" for number in count(1))
    return next(path for path in paths if not path.exists())


def tidy() -> None:
    """Delete the automatic backups that are too many or too old, and what a broken-off backup or upload left."""
    options, shelved = options_for(None), listed()
    for occasion in AUTOMATIC:
        for newer, backup in enumerate(each for each in shelved if each.occasion == occasion):
            is_too_old = 0 < options.backup_days * 86_400 < time.time() - backup.modified
            # After a month of failures, or of being switched off, this may be the only one there is.
            awaits_the_next = occasion == SCHEDULED and not newer and options.backup_hours
            if 0 < options.backups_kept <= newer or (is_too_old and not awaits_the_next):
                backup.path.unlink(missing_ok=True)
    for place in (folder(), Path(settings.ATHENA_HOME, "run")):
        for scratch in place.glob(f"{archive.SCRATCH}*"):
            with suppress(FileNotFoundError):
                if (
                    max(each.stat().st_mtime for each in [scratch, *scratch.iterdir()])
                    < time.time() - ABANDONED_SECONDS
                ):
                    shutil.rmtree(scratch)


def add_piece(upload: str, offset: int, content: Iterable[bytes]) -> None:
    """An upload comes in pieces, since a backup is far larger than a request may be. A piece may come twice."""
    draft = _draft_of(upload)
    if offset > (draft.stat().st_size if draft.exists() else 0):
        raise Conflict(phrase("A part of the upload is missing. Choose the file again."))
    try:
        draft.parent.mkdir(mode=0o700, exist_ok=True)
        draft.touch(mode=0o600)
        with draft.open("r+b") as file:
            file.seek(offset)
            file.writelines(content)
            file.truncate()
    except OSError as error:
        shutil.rmtree(draft.parent, ignore_errors=True)
        raise Conflict(phrase("The upload could not be stored: {}.", error.strerror)) from None


def finish_upload(upload: str, name: str) -> Path:
    """Only its manifest is read here. Every byte is checked when it is restored."""
    draft = _draft_of(upload)
    try:
        archive.manifest_of(draft)
        return draft.replace(new_file(UPLOADED))
    except InvalidFile as error:
        raise InvalidFile(error.problem, file=name) from None
    finally:
        shutil.rmtree(draft.parent, ignore_errors=True)


def _draft_of(upload: str) -> Path:
    if not re.fullmatch(r"[0-9a-f]{16,32}", upload):
        raise Invalid(phrase("Choose a file."))
    return folder() / f"{archive.SCRATCH}{upload}" / "upload"
