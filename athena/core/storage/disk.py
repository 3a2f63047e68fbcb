"""The store as a folder: ATHENA_HOME, or one that several machines have mounted."""

import os
import stat
from contextlib import suppress
from pathlib import Path
from typing import Any

from django.core.files.storage import FileSystemStorage

from athena.core.storage import folder
from athena.core.storage.base import Store, StoredFile

DRAFT = ".draft"


class Disk(Store, FileSystemStorage):
    @property
    def base_location(self) -> str:
        return str(folder())

    @property
    def location(self) -> str:
        return self.base_location

    def _save(self, name: str, content: Any) -> str:
        write_whole(Path(self.path(name)), content)
        return name

    def listdir(self, path: Any) -> tuple[list[str], list[str]]:
        folders, files = super().listdir(path)
        return folders, [name for name in files if not name.endswith(DRAFT)]

    def walk(self, name: str, *, deep: bool = True) -> dict[str, StoredFile]:
        found, top = {}, Path(self.path(name))
        for place in top.glob("**/*" if deep else "*"):
            with suppress(FileNotFoundError):  # another turn has just deleted it
                if stat.S_ISREG((facts := place.lstat()).st_mode) and not place.name.endswith(DRAFT):
                    entry = StoredFile(
                        facts.st_size, str(facts.st_mtime_ns), facts.st_mtime, bool(facts.st_mode & 0o100)
                    )
                    found[Path(name, place.relative_to(top)).as_posix()] = entry
        return found

    def is_file(self, name: str) -> bool:
        return Path(self.path(name)).is_file()

    def is_folder(self, name: str) -> bool:
        return Path(self.path(name)).is_dir()

    def locate(self, top: str, path: str) -> str | None:
        """Links are followed."""
        root = Path(self.path(top)).resolve()
        place = Path(os.path.realpath(root / path))
        return Path(top, place.relative_to(root)).as_posix() if place.is_relative_to(root) else None

    def delete_if_empty(self, name: str) -> bool:
        try:
            Path(self.path(name)).rmdir()
        except OSError:
            return False
        return True


def write_whole(place: Path, content: Any) -> None:
    """A crash, or a reader on another machine, finds the old file or the new one, never half of either."""
    place.parent.mkdir(parents=True, exist_ok=True)
    draft = place.with_name(f".{os.urandom(8).hex()}{DRAFT}")
    try:
        with draft.open("wb") as file:
            file.writelines(content.chunks())
        draft.replace(place)
    finally:
        draft.unlink(missing_ok=True)
