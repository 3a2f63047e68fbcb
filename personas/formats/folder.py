"""A persona's folder on disk."""

import os
import re
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from itertools import islice
from pathlib import Path

from athena.core.encoding import decode
from athena.core.phrases import phrase
from athena.core.text import storable
from personas.errors import Invalid, InvalidFile
from personas.formats import records
from personas.formats.native import TEXT_FILES

AVATAR = "avatar.png"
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
class UnreadFile:
    """A file that has not been read yet, so that limits apply first."""

    path: str
    size: int
    read: Callable[[], bytes]


def read(path: Path) -> Folder:
    """One that is in our own format."""
    return assemble(entries_in(path), name=str(path))


def entries_in(path: Path) -> list[UnreadFile]:
    files = islice(_files(path), MAX_FILES + records.MAX_FILES + 1)
    found = [UnreadFile(file.relative_to(path).as_posix(), file.stat().st_size, file.read_bytes) for file in files]
    check_size(found, name=str(path))
    return found


def read_file(path: Path, limit: int) -> bytes:
    if not path.exists():
        raise InvalidFile("does not exist.", file=str(path))
    with path.open("rb") as file:
        if path.stat().st_size > limit or len(content := file.read(limit + 1)) > limit:
            raise InvalidFile(f"is larger than the limit of {limit >> 20} MiB.", file=str(path))
    return content


def check_size(entries: Sequence[UnreadFile], *, name: str) -> None:
    """Her records have a limit of their own."""
    for are_records, most, largest in [
        (False, MAX_FILES, MAX_FOLDER_BYTES),
        (True, records.MAX_FILES, records.MAX_BYTES),
    ]:
        sizes = [each.size for each in entries if records.is_record(each.path) == are_records]
        if len(sizes) > most or sum(sizes) > largest:
            raise InvalidFile(phrase("is over the limit of {} files or {} MiB.", most, largest >> 20), file=name)


def assemble(entries: Sequence[UnreadFile], *, name: str) -> Folder:
    check_size(entries, name=name)
    folder, found_as = Folder({}), dict[str, str]()
    for entry in entries:
        usual = usual_path(entry.path)
        if usual not in TEXT_FILES:
            folder.others[entry.path] = entry.read()
        elif usual in found_as:
            raise InvalidFile(phrase("and {} could both be {}. Remove one.", found_as[usual], usual), file=entry.path)
        else:
            found_as[usual], folder.texts[usual] = entry.path, decode(entry.read(), file=entry.path)
    return folder


def usual_path(path: str) -> str:
    return path.lower().replace(".yml", ".yaml")


def books_in(files: Iterable[str]) -> list[str]:
    return sorted(path for path in files if re.fullmatch(r"lorebooks/[^/]+\.json", path, re.I))


def is_avatar(path: str) -> bool:
    return bool(re.fullmatch(r"avatar\.(png|jpe?g|webp|gif)", path, re.I))


def avatar_in(folder: Folder) -> bytes | None:
    return next((content for path, content in sorted(folder.others.items()) if is_avatar(path)), None)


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
