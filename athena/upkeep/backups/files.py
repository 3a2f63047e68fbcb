"""Putting a backup's files in place, less whatever would start a program or lead out of its folder."""

import os
import shutil
from itertools import takewhile
from pathlib import Path, PurePosixPath

from athena.core import storage
from athena.core.phrases import phrase
from athena.core.storage import copies
from athena.upkeep.backups.archive import Report
from athena.upkeep.backups.creation import HOME, SERVERS, kept_of
from personas.errors import AthenaError
from personas.models import Persona, PersonaFile
from personas.services import check_slug


def drop_stray_links(unpacked: Path, report: Report) -> None:
    """Through a link that leads out of her workspace she could write mcp.json. One that is there now may stay."""
    for parent, folders, names in os.walk(unpacked):
        for link in filter(Path.is_symlink, [Path(parent, name) for name in (*folders, *names)]):
            place, target = link.relative_to(unpacked), link.readlink()
            present = storage.folder().joinpath(*place.parts[1:])
            is_there_now = len(place.parts) > 2 and present.is_symlink() and present.readlink() == target
            if not (is_there_now or _stays_inside(place, target)):
                link.unlink()
                report(phrase("Left out, since it is a link that leads out of its folder: {!r}.", str(place)))


def put_in_place(unpacked: Path) -> None:
    with copies.rewritten() as files:
        for name in kept_of(unpacked / HOME):
            _replace((files / name).resolve(), unpacked / HOME / name)


def offer_servers(unpacked: Path, report: Report) -> None:
    """mcp.json names programs to run, and addresses that get keys from the environment, so only a person changes it."""
    if (theirs := unpacked / HOME / SERVERS).is_file():
        set_aside(SERVERS, theirs.read_bytes(), report)


def set_aside(name: str, content: bytes, report: Report) -> None:
    store, aside = storage.store(), name.replace(".", ".restored.")
    if not store.exists(name) or store.read(name) != content:
        store.write(aside, content)
        report(phrase("The backup's {} is not in force. To use it, read {} and rename it.", name, aside))


def check_names() -> None:
    """These rows become paths."""
    paths = list(PersonaFile.objects.values_list("path", flat=True))
    for slug, texts in Persona.objects.values_list("slug", "files"):
        check_slug(slug)
        paths += texts
    for path in map(PurePosixPath, paths):
        if path.is_absolute() or ".." in path.parts:
            raise AthenaError(phrase("A persona's file, {!r}, lies outside her folder.", str(path)))


def _stays_inside(place: Path, target: Path) -> bool:
    """Its own folder is home/workspaces/SLUG or home/skills/NAME. A `..` after a name might follow another link."""
    climbed = len(list(takewhile("..".__eq__, target.parts)))
    return not target.is_absolute() and ".." not in target.parts[climbed:] and climbed <= len(place.parts) - 4


def _replace(target: Path, source: Path) -> None:
    """A folder is emptied and not removed, since it may be a mounted volume."""
    for old in target.iterdir() if target.is_dir() else [target]:
        if old.is_dir() and not old.is_symlink():
            shutil.rmtree(old)
        else:
            old.unlink(missing_ok=True)
    if source.is_dir():
        shutil.copytree(source, target, symlinks=True, dirs_exist_ok=True)
    elif source.exists():
        shutil.copy(source, target)
