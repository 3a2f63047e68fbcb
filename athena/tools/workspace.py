"""Her workspace on disk, and its borders."""

import os
from pathlib import Path

from django.conf import settings

from personas.errors import Invalid

MAX_FILE_BYTES = 512 * 1024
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


def write(root: Path, place: Path, content: str) -> None:
    data = content.encode()
    if len(data) > MAX_FILE_BYTES:
        raise Invalid(f"A file holds at most {MAX_FILE_BYTES // 1024} KiB.", field="content")
    if place.is_dir():
        raise Invalid("It is a folder.", field="path")
    if sum(file.lstat().st_size for file in root.rglob("*") if file != place) + len(data) > MAX_WORKSPACE_BYTES:
        raise Invalid(f"Your workspace is full ({MAX_WORKSPACE_BYTES >> 20} MiB). Delete something first.")
    place.parent.mkdir(parents=True, exist_ok=True)
    draft = place.with_name(f".{os.urandom(8).hex()}.draft")
    draft.write_bytes(data)
    draft.replace(place)  # a crash leaves the old file or the new one, never half of either
