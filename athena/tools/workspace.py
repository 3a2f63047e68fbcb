"""Her workspace on disk, and its borders."""

import os
from pathlib import Path

from django.conf import settings

from personas.errors import Invalid

MAX_FILE_BYTES = 512 * 1024
DRAFT = ".draft"
MAX_WORKSPACE_BYTES = 100 * 1024 * 1024


def root_of(slug: str) -> Path:
    root = Path(settings.ATHENA_HOME, "workspaces", slug)
    root.mkdir(parents=True, exist_ok=True)
    return root.resolve()


def locate(root: Path, path: str) -> Path:
    """The real place that a path names, links followed, provided that it is inside the workspace."""
    place = Path(os.path.realpath(root / path))
    if not place.is_relative_to(root):
        raise Invalid("It is outside your workspace. Give a relative path, such as notes/today.md.", field="path")
    return place


def check_room(root: Path, place: Path, content: str) -> None:
    size = len(content.encode())
    if size > MAX_FILE_BYTES:
        raise Invalid(f"A file holds at most {MAX_FILE_BYTES // 1024} KiB.", field="content")
    if place.is_dir() or any(parent.is_file() for parent in place.parents):
        raise Invalid("It is a folder, or lies inside a file.", field="path")
    if sum(file.lstat().st_size for file in root.rglob("*") if file != place) + size > MAX_WORKSPACE_BYTES:
        raise Invalid(f"Your workspace is full ({MAX_WORKSPACE_BYTES >> 20} MiB). Delete something first.")


def write(place: Path, content: bytes) -> None:
    place.parent.mkdir(parents=True, exist_ok=True)
    draft = place.with_name(f".{os.urandom(8).hex()}{DRAFT}")
    draft.write_bytes(content)
    draft.replace(place)  # a crash leaves the old file or the new one, never half of either


def delete(root: Path, place: Path) -> None:
    """Folders that it leaves empty go too: their names may say as much as the file did."""
    if not place.is_dir():
        place.unlink(missing_ok=True)
    for folder in place.parents:
        if folder == root or not folder.is_dir() or any(folder.iterdir()):
            return
        folder.rmdir()
