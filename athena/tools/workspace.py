"""Her workspace in the store, and its borders. A place is a file's name in the store."""

from pathlib import PurePosixPath

from athena.core.language import tr
from athena.core.storage import store
from athena.core.storage.base import StoredFile, check_name
from personas.errors import Invalid

MAX_FILE_BYTES = 512 * 1024
MAX_WORKSPACE_BYTES = 100 * 1024 * 1024

Place = PurePosixPath


def top_of(slug: str) -> Place:
    return Place("workspaces", slug)


def locate(root: Place, path: str) -> Place:
    """The real place that a path names, links followed, provided that it is inside the workspace."""
    if (name := store().locate(str(root), path)) is None:
        raise Invalid(tr("It is outside your workspace. Give a relative path, such as notes/today.md."), field="path")
    return Place(name)


def contents(root: Place) -> dict[Place, StoredFile]:
    return {Place(name): entry for name, entry in store().walk(str(root)).items()}


def children(root: Place, folder: Place) -> dict[Place, bool] | None:
    """Each with whether it is a folder. None if this is not one."""
    if not store().is_folder(str(folder)):
        return {} if folder == root else None
    folders, files = store().listdir(str(folder))
    return {folder / name: name in folders for name in (*folders, *files)}


def is_file(place: Place) -> bool:
    return store().is_file(str(place))


def is_taken(place: Place) -> bool:
    return store().exists(str(place)) or store().is_folder(str(place))


def read(place: Place, most: int = -1) -> bytes:
    return store().read(str(place), most)


def check_room(root: Place, place: Place, content: str) -> None:
    check_name(str(place))
    size, there = len(content.encode()), contents(root)
    if size > MAX_FILE_BYTES:
        raise Invalid(tr("A file holds at most {} KiB.", MAX_FILE_BYTES // 1024), field="content")
    if place == root or store().is_folder(str(place)) or any(parent in there for parent in place.parents):
        raise Invalid(tr("It is a folder, or lies inside a file."), field="path")
    if sum(entry.size for other, entry in there.items() if other != place) + size > MAX_WORKSPACE_BYTES:
        raise Invalid(tr("Your workspace is full ({} MiB). Delete something first.", MAX_WORKSPACE_BYTES >> 20))


def write(place: Place, content: bytes) -> None:
    store().write(str(place), content)


def delete(root: Place, place: Place) -> None:
    """Folders that it leaves empty go too: their names may say as much as the file did."""
    if not store().is_folder(str(place)):
        store().delete(str(place))
    for folder in place.parents:
        if folder == root or not store().delete_if_empty(str(folder)):
            return
