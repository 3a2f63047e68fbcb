"""A bucket's files on this machine, for what can only read from a disk, or must not wait for a network."""

import json
import logging
import shutil
import tempfile
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path, PurePosixPath

from django.conf import settings
from django.core.files import File
from django.core.files.base import ContentFile

from athena.core.file_locks import locked
from athena.core.storage import folder, store
from athena.core.storage.base import StoreFailed, check_name
from athena.core.storage.disk import write_whole
from personas.errors import Invalid

OPERATORS_FOLDERS = ("skills", "voices")
EVERY_FOLDER = ("workspaces", *OPERATORS_FOLDERS)
FRESH_SECONDS = 10

logger = logging.getLogger(__name__)


def refresh() -> None:
    """Make `folder()` hold the operator's files as the bucket has them now."""
    if not settings.ATHENA_FILES_ARE_REMOTE:
        return
    with locked(_record().with_suffix(".lock")):
        _record().touch()
        had = json.loads(_record().read_text() or "{}")
        has = _versions(OPERATORS_FOLDERS)
        for name in had.keys() - has.keys():
            (folder() / name).unlink(missing_ok=True)
        for name, version in has.items():
            if version != had.get(name) or not (folder() / name).exists():
                _fetch(name, folder())
        write_whole(_record(), ContentFile(json.dumps(has).encode()))


def refresh_if_stale() -> None:
    """While the bucket is away, the last copy stays in force."""
    if settings.ATHENA_FILES_ARE_REMOTE and not (
        _record().exists() and time.time() - _record().stat().st_mtime < FRESH_SECONDS
    ):
        _record().touch()  # so that others do not queue behind a slow bucket
        try:
            refresh()
        except (StoreFailed, OSError) as error:
            logger.warning("The operator's files were not refreshed. %s", error)


@contextmanager
def whole() -> Iterator[Path]:
    """A folder that holds the whole store, to read."""
    if not settings.ATHENA_FILES_ARE_REMOTE:
        yield folder()
        return
    with tempfile.TemporaryDirectory(dir=Path(settings.ATHENA_HOME, "run")) as scratch:
        for name in _versions(EVERY_FOLDER):
            _fetch(name, Path(scratch))
        yield Path(scratch)


@contextmanager
def rewritten() -> Iterator[Path]:
    """The same, to change. A bucket takes the changes at the end, and doing it all again does no harm."""
    with whole() as top:
        before = _names_in(top) if settings.ATHENA_FILES_ARE_REMOTE else set()
        yield top
        if settings.ATHENA_FILES_ARE_REMOTE:
            after = _names_in(top)
            for name in before - after:
                store().delete(name)
                for parent in PurePosixPath(name).parents[:-1]:
                    store().delete_if_empty(str(parent))
            for name in after:
                with (top / name).open("rb") as file:
                    store().save(name, File(file))
    refresh()


def _versions(folders: tuple[str, ...]) -> dict[str, str]:
    """Of the files at the top and in these folders."""
    entries = store().walk("", deep=False)
    for name in folders:
        entries |= store().walk(name)
    return {name: entry.version for name, entry in entries.items()}


def _fetch(name: str, into: Path) -> None:
    if (into / name).is_dir():
        shutil.rmtree(into / name)
    with suppress(FileNotFoundError), store().open(name) as file:  # it may have been deleted meanwhile
        write_whole(into / name, file)


def _names_in(top: Path) -> set[str]:
    names = set()
    for place in top.rglob("*"):
        name = place.relative_to(top).as_posix()
        try:
            check_name(name)
            if place.is_symlink():
                raise Invalid("It is a link.")
        except Invalid as error:
            raise Invalid(f"A bucket cannot hold {name}. {error.cause}") from None
        if place.is_file():
            names.add(name)
    return names


def _record() -> Path:
    return Path(settings.ATHENA_HOME, "run", "copies.json")
