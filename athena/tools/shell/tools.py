"""`shell_execute`. It sees the files that this chat may see, and what it changes becomes hers, with an audience."""

import io
import tarfile
import tempfile
from contextlib import suppress
from hashlib import sha256
from pathlib import PurePosixPath
from typing import IO

from pydantic import Field

from athena.core.database import release_connection
from athena.core.language import tr
from athena.core.storage.base import StoredFile, check_name
from athena.core.text import clip, storable
from athena.mind.consent.questions import shown
from athena.mind.hooks import hook
from athena.mind.registry import Arguments, Result, Scene, Tool, Users
from athena.mind.traces.provenance import Seen, still_current
from athena.safety.rules import Level
from athena.tools import workspace
from athena.tools.file_records import Files
from athena.tools.shell import sandbox
from athena.tools.workspace import Place
from personas.errors import Invalid

MOST_CHANGES = 200


class Command(Arguments):
    command: str = Field(min_length=1, max_length=20_000)


def shell_execute(scene: Scene, wish: Command) -> Result:
    files, seen = Files(scene), Seen()
    for record in files.visible.values():
        seen.add(record)
    before = {place: entry for place, entry in files.contents.items() if place not in files.hidden}
    room = workspace.MAX_WORKSPACE_BYTES - sum(files.contents[place].size for place in files.contents.keys() - before)
    release_connection()
    with tempfile.TemporaryFile() as packed:
        digests = _pack(files.root, before, packed)
        ran = sandbox.run(wish.command, packed, seconds=scene.options.shell_seconds, room=max(room, 4096))
    data = {"exit_code": ran.exit_code, "output": clip(ran.output, scene.options.tool_output_tokens)}
    try:
        if ran.stopped:
            raise Invalid(ran.stopped)
        changed = _keep(files, digests, _unpacked(ran.files, room))
    except Invalid as error:
        return Result(data | {"problem": f"{error.cause} No file was changed."}, seen=seen)
    return Result(data | ({"changed": changed} if changed else {}), seen=seen)


def _pack(root: Place, shown: dict[Place, StoredFile], into: IO[bytes]) -> dict[Place, bytes]:
    """Returns the digest of each file that went in."""
    digests = {}
    with tarfile.open(fileobj=into, mode="w") as archive:
        for place, entry in shown.items():
            with suppress(FileNotFoundError):  # another turn has just deleted it
                content, member = workspace.read(place), tarfile.TarInfo(str(place.relative_to(root)))
                member.size, member.mtime = len(content), entry.changed_at
                member.mode = 0o755 if entry.is_program else 0o644
                archive.addfile(member, io.BytesIO(content))
                digests[place] = sha256(content).digest()
    into.seek(0)
    return digests


def _unpacked(packed: bytes, room: int) -> dict[str, bytes]:
    """The command may have written the tar itself, so only plain files with plain names count."""
    found = {}
    try:
        with tarfile.open(fileobj=io.BytesIO(packed), mode="r:") as archive:
            for member in archive:
                name = PurePosixPath(member.name)
                if (
                    member.isfile()
                    and not (name.is_absolute() or ".." in name.parts)
                    and storable(str(name)) == str(name)
                ):
                    if (room := room - member.size) < 0:
                        raise Invalid(tr("Its files do not fit your workspace."))
                    found[str(name)] = (archive.extractfile(member) or io.BytesIO()).read()
    except (tarfile.TarError, OSError, ValueError):
        raise Invalid(tr("Its files could not be read back.")) from None
    return found


def _keep(files: Files, before: dict[Place, bytes], after: dict[str, bytes]) -> list[str]:
    now = {files.root / name: content for name, content in after.items()}
    try:
        there = workspace.contents(files.root)
        untouched = {place for place in before if there.get(place) == files.contents[place]}
        written = [
            place
            for place, content in now.items()
            if place not in before or (place in untouched and sha256(content).digest() != before[place])
        ]
        gone = untouched - set(now)  # what another turn has changed meanwhile stays as that left it
        if len(written) > MOST_CHANGES:
            raise Invalid(tr("It wrote more than {} files.", MOST_CHANGES))
        for place in written:
            check_name(str(place))
            is_in_a_file = any(parent in now or (parent in there and parent not in gone) for parent in place.parents)
            is_linked = workspace.locate(files.root, str(place.relative_to(files.root))) != place
            if is_linked or is_in_a_file or (place not in before and workspace.is_taken(place)):
                raise Invalid(tr("The name {!r} cannot be used here.", place.name))
    except OSError as error:
        raise Invalid(f"{error.strerror}.") from None
    sources = list(files.visible.values())
    with still_current(files.scene.turn):
        files.record_all(
            {place: now[place][: workspace.MAX_FILE_BYTES].decode(errors="ignore") for place in written}, sources
        )
    with still_current(files.scene.turn):
        for place in gone:
            workspace.delete(files.root, place)
            files.drop(place)
        for place in written:
            workspace.write(place, now[place])
    return sorted(place.relative_to(files.root).as_posix() for place in [*written, *gone])[:MOST_CHANGES]


@hook
def tools() -> list[Tool]:
    return [
        Tool(
            "shell_execute",
            "Run a shell command in your workspace. There is no network.",
            Command,
            shell_execute,
            level=Level.CONFIRM,
            describe=lambda scene, wish: tr("run the command {}", shown(wish.command)),
            users=Users.BOTH,
            applies=lambda scene: scene.options.shell_enabled and sandbox.is_installed(),
        )
    ]
