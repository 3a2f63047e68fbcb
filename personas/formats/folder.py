"""A persona's folder on disk."""

import os
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, field
from pathlib import Path

from personas.errors import Invalid, InvalidFile
from personas.formats.encoding import decode
from personas.formats.native import SOUL, TEXT_FILES
from personas.text import storable

MAX_FILES = 500
MAX_FOLDER_BYTES = 20 * 1024 * 1024
_LITTER = {"__macosx", "thumbs.db", "desktop.ini"}


@dataclass(frozen=True)
class Folder:
    texts: dict[str, str]  # the format's own files, under their usual paths
    others: dict[str, bytes] = field(default_factory=dict)  # carried along untouched

    def as_bytes(self) -> dict[str, bytes]:
        return {path: text.encode() for path, text in self.texts.items()} | self.others


@dataclass(frozen=True)
class Entry:
    """A file that has not been read yet, so that limits apply first."""

    path: str
    size: int
    read: Callable[[], bytes]


def read(path: Path) -> Folder:
    if not path.is_dir():
        cause = f"is a file. Give the folder that holds {SOUL}." if path.exists() else "does not exist."
        raise InvalidFile(cause, file=str(path))
    if not any(entry.name.lower() == SOUL for entry in path.iterdir()):
        raise InvalidFile(f"has no {SOUL}, so it is not a persona's folder.", file=str(path))
    entries = (Entry(file.relative_to(path).as_posix(), file.stat().st_size, file.read_bytes) for file in _files(path))
    return assemble(entries, name=str(path))


def assemble(entries: Iterable[Entry], *, name: str) -> Folder:
    folder, found_as, total = Folder({}), dict[str, str](), 0
    for count, entry in enumerate(entries, 1):
        total += entry.size
        if count > MAX_FILES or total > MAX_FOLDER_BYTES:
            raise InvalidFile(f"is over the limit of {MAX_FILES} files or {MAX_FOLDER_BYTES >> 20} MiB.", file=name)
        usual = usual_path(entry.path)
        if usual not in TEXT_FILES:
            folder.others[entry.path] = entry.read()
        elif usual in found_as:
            raise InvalidFile(f"and {found_as[usual]} could both be {usual}. Remove one.", file=entry.path)
        else:
            found_as[usual], folder.texts[usual] = entry.path, decode(entry.read(), file=entry.path)
    return folder


def usual_path(path: str) -> str:
    return path.lower().replace(".yml", ".yaml")


def is_wanted(name: str) -> bool:
    return not name.startswith(".") and name.lower() not in _LITTER


def write(folder: Folder, path: Path) -> None:
    if path.exists() and (not path.is_dir() or any(path.iterdir())):
        raise Invalid(f"{path} already holds something. Give a new or empty folder.")
    for name, content in folder.as_bytes().items():
        (path / name).parent.mkdir(parents=True, exist_ok=True)
        (path / name).write_bytes(content)


def _files(root: Path) -> Iterator[Path]:
    for parent, folders, names in os.walk(root):
        folders[:] = sorted(filter(is_wanted, folders))
        for name in [*folders, *sorted(filter(is_wanted, names))]:
            entry = Path(parent, name)
            shown = entry.relative_to(root).as_posix()
            if storable(shown) != shown:
                raise InvalidFile("has a name that is not UTF-8. Rename it.", file=storable(shown))
            # A downloaded folder could otherwise pull any file of this machine into a prompt or an export.
            if entry.is_symlink() and (entry.is_dir() or not entry.resolve().is_relative_to(root.resolve())):
                raise InvalidFile("is a link to a folder or to a file elsewhere. Copy it in instead.", file=shown)
            if entry.is_file():
                yield entry
