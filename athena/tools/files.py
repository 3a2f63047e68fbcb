from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from pydantic import Field

from athena.mind.registry import Arguments, Result, Scene, Tool
from athena.safety.rules import Level
from athena.tools import workspace
from personas.errors import Invalid
from personas.formats.encoding import MAX_TEXT_BYTES, decode

PAGE_CHARACTERS = 12_000
MAX_LISTED = 200


class FilePath(Arguments):
    path: str = Field(max_length=1000)


class Reading(FilePath):
    offset: int = Field(0, ge=0, description="Where to continue a long file.")


class Writing(FilePath):
    content: str


@contextmanager
def _inside_workspace(scene: Scene, path: str) -> Iterator[tuple[Path, Path]]:
    root = workspace.root_of(scene.persona.slug)
    try:
        yield root, workspace.locate(root, path)
    except OSError as error:  # its own text would give away the server's paths
        raise Invalid(f"{error.strerror}.", field="path") from None


def file_read(scene: Scene, reading: Reading) -> Result:
    with _inside_workspace(scene, reading.path) as (_, place):
        if place.is_dir():
            names = sorted(entry.name + "/" * entry.is_dir() for entry in place.iterdir())
            return Result({"entries": names[:MAX_LISTED]})
        if not place.is_file():
            raise Invalid("There is no such file.", field="path")
        with place.open("rb") as file:
            text = decode(file.read(MAX_TEXT_BYTES + 1), file=reading.path)
    end = reading.offset + PAGE_CHARACTERS
    return Result({"content": text[reading.offset : end]} | ({"next_offset": end} if end < len(text) else {}))


def file_write(scene: Scene, writing: Writing) -> Result:
    with _inside_workspace(scene, writing.path) as (root, place):
        workspace.write(root, place, writing.content)
    return Result({"written": writing.path})


def file_delete(scene: Scene, target: FilePath) -> Result:
    with _inside_workspace(scene, target.path) as (_, place):
        if not place.is_file():
            raise Invalid("There is no such file.", field="path")
        place.unlink()
    return Result({"deleted": target.path})


TOOLS = [
    Tool(
        "file_read",
        'Read a text file in your workspace, or list a folder ("." is the top).',
        Reading,
        file_read,
        level=Level.SAFE,
        is_read_only=True,
    ),
    Tool("file_write", "Create or replace a text file in your workspace.", Writing, file_write, level=Level.CONFIRM),
    Tool("file_delete", "Delete a file in your workspace.", FilePath, file_delete, level=Level.CONFIRM),
]
