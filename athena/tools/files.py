from collections.abc import Iterator
from contextlib import contextmanager, suppress

from pydantic import Field

from athena.core.encoding import MAX_TEXT_BYTES, decode
from athena.core.language import tr
from athena.core.text import clip, page_of
from athena.mind.consent.questions import shown
from athena.mind.hooks import hook
from athena.mind.registry import Arguments, Result, Scene, Tool, Users
from athena.mind.traces.provenance import Seen, still_current
from athena.safety.rules import Level
from athena.tools import workspace
from athena.tools.file_records import Files
from athena.tools.workspace import Place
from personas.errors import Invalid

MAX_LISTED = 200
TOKENS_SHOWN = 100


class FilePath(Arguments):
    path: str = Field(max_length=1000)


class FileToRead(FilePath):
    offset: int = Field(0, ge=0)


class FileToWrite(FilePath):
    content: str


@contextmanager
def _inside_workspace(scene: Scene, path: str) -> Iterator[tuple[Files, Place]]:
    files = Files(scene)
    try:
        yield files, workspace.locate(files.root, path)
    except OSError as error:  # its own text would give away the server's paths
        raise Invalid(f"{error.strerror}.", field="path") from None


def _require_file(files: Files, place: Place) -> None:
    if place in files.hidden or not workspace.is_file(place):
        raise Invalid(tr("There is no such file."), field="path")


def read_bytes(scene: Scene, path: str, *, most: int) -> bytes:
    with _inside_workspace(scene, path) as (files, place):
        _require_file(files, place)
        return workspace.read(place, most)


def file_read(scene: Scene, reading: FileToRead) -> Result:
    seen = Seen()
    with _inside_workspace(scene, reading.path) as (files, place):
        for written, record in files.visible.items():
            if written.is_relative_to(place):
                seen.add(record, used=written == place)
        if (inside := workspace.children(files.root, place)) is not None and not files.is_hidden(place):
            shown = (
                each.name + "/" * is_folder
                for each, is_folder in inside.items()
                if not (files.is_hidden(each) if is_folder else each in files.hidden)
            )
            return Result({"entries": sorted(shown)[:MAX_LISTED]}, seen=seen)
        _require_file(files, place)
        text = decode(workspace.read(place, MAX_TEXT_BYTES + 1), file=reading.path)
    return Result(page_of(text, reading.offset), seen=seen)


def file_write(scene: Scene, writing: FileToWrite) -> Result:
    with _inside_workspace(scene, writing.path) as (files, place):
        if place in files.hidden:
            raise Invalid(tr("That name cannot be used here. Choose another."), field="path")
        workspace.check_room(files.root, place, writing.content)
        # Recorded first: a file with no record would count as the operator's, and so as open.
        with still_current(scene.turn):
            files.record(place, writing.content)
        with still_current(scene.turn):
            workspace.write(place, writing.content.encode())
    return Result({"written": writing.path})


def file_delete(scene: Scene, target: FilePath) -> Result:
    with _inside_workspace(scene, target.path) as (files, place):
        _require_file(files, place)
        workspace.delete(files.root, place)
        files.drop(place)
    return Result({"deleted": target.path})


def _describe_writing(scene: Scene, writing: FileToWrite) -> str:
    """It is said in the chat, so a file that this chat may not know of counts as not there."""
    is_there = False
    with suppress(Invalid), _inside_workspace(scene, writing.path) as (files, place):
        is_there = place not in files.hidden and workspace.is_file(place)
    parts = shown(writing.path), len(writing.content), shown(clip(writing.content, TOKENS_SHOWN))
    if is_there:
        return tr("overwrite the file {} with {} characters: {}", *parts)
    return tr("write the new file {} with {} characters: {}", *parts)


@hook
def tools() -> list[Tool]:
    return [
        Tool(
            "file_read",
            "Read a file in your workspace, or list a folder (. is the top).",
            FileToRead,
            file_read,
            level=Level.SAFE,
            is_read_only=True,
            users=Users.BOTH,
        ),
        Tool(
            "file_write",
            "Write or replace a text file.",
            FileToWrite,
            file_write,
            level=Level.CONFIRM,
            describe=_describe_writing,
            users=Users.BOTH,
        ),
        Tool(
            "file_delete",
            "Delete a file.",
            FilePath,
            file_delete,
            level=Level.CONFIRM,
            describe=lambda scene, target: tr("delete the file {}", shown(target.path)),
            users=Users.BOTH,
        ),
    ]
