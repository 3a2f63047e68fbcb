"""The backup file: a zip, with a manifest of versions and of each file's SHA-256."""

import hashlib
import os
import stat
import tempfile
import zipfile
import zlib
from collections.abc import Iterator, Mapping
from datetime import datetime
from pathlib import Path, PurePosixPath
from typing import IO

from pydantic import BaseModel, ValidationError

from personas.errors import InvalidFile

FORMAT = 1
MANIFEST = "manifest.json"


class Stored(BaseModel):
    sha256: str
    size: int
    is_program: bool = False


class Manifest(BaseModel):
    format: int
    athena: str
    created_at: datetime
    migrations: list[str]
    has_secrets: bool
    files: dict[str, Stored] = {}
    folders: list[str] = []
    links: dict[str, str] = {}


def write(target: Path, manifest: Manifest, sources: Mapping[str, Path]) -> None:
    """Written aside, so that the name never holds half a backup. Links are recorded and never followed."""
    with tempfile.TemporaryDirectory(dir=target.parent, prefix=".athena-") as folder:
        draft = Path(folder, "draft")
        draft.touch(mode=0o600)
        with zipfile.ZipFile(draft, "w", zipfile.ZIP_DEFLATED, compresslevel=3) as archive:
            for name, path in (found for source in sources.items() for found in _walk(*source)):
                try:
                    _add(archive, manifest, name, path)
                except FileNotFoundError:  # she deleted it meanwhile
                    continue
            archive.writestr(MANIFEST, manifest.model_dump_json(indent=1))
        with draft.open("rb") as written:
            os.fsync(written.fileno())
        draft.replace(target)


def unpack(file: Path, into: Path) -> Manifest:
    """Returns only if every byte is as the manifest says."""
    try:
        with zipfile.ZipFile(file) as archive:
            manifest = Manifest.model_validate_json(archive.read(MANIFEST))
            if manifest.format > FORMAT:
                raise InvalidFile(f"was made by a newer Athena ({manifest.athena}). Upgrade first.", file=file.name)
            if strangers := set(archive.namelist()) - {MANIFEST, *manifest.files}:
                raise ValueError(f"{min(strangers)} is not in its manifest")
            for name in manifest.folders:
                _place(into, name).mkdir(exist_ok=True)
            for name, stored in manifest.files.items():
                _extract(archive, name, stored, _place(into, name))
            for name, target in manifest.links.items():
                _place(into, name).symlink_to(target)
    except ValidationError:
        raise InvalidFile("is not a backup of Athena: its manifest cannot be read.", file=file.name) from None
    except (zipfile.BadZipFile, zlib.error, KeyError, ValueError, EOFError, RuntimeError) as error:
        raise InvalidFile(f"is damaged, or is not a backup of Athena: {error}.", file=file.name) from None
    return manifest


def _walk(name: str, path: Path) -> Iterator[tuple[str, Path]]:
    yield name, path
    if path.is_dir() and not path.is_symlink():
        for inner in sorted(path.iterdir()):
            yield from _walk(f"{name}/{inner.name}", inner)


def _add(archive: zipfile.ZipFile, manifest: Manifest, name: str, path: Path) -> None:
    mode = path.lstat().st_mode
    name = os.fsencode(name).decode(errors="backslashreplace")  # a zip's names are UTF-8
    if stat.S_ISLNK(mode):
        manifest.links[name] = os.fsencode(path.readlink()).decode(errors="backslashreplace")
    elif stat.S_ISDIR(mode):
        manifest.folders.append(name)
    elif stat.S_ISREG(mode):
        descriptor = os.open(path, os.O_RDONLY | os.O_NOFOLLOW)
        with os.fdopen(descriptor, "rb") as source, archive.open(name, "w", force_zip64=True) as member:
            sha256 = _copy(source, member)
            manifest.files[name] = Stored(sha256=sha256, size=source.tell(), is_program=bool(mode & stat.S_IXUSR))


def _extract(archive: zipfile.ZipFile, name: str, stored: Stored, path: Path) -> None:
    path.touch(mode=0o700 if stored.is_program else 0o600)
    with archive.open(name) as member, path.open("wb") as copy:
        if archive.getinfo(name).file_size != stored.size or _copy(member, copy) != stored.sha256:
            raise ValueError(f"{name} does not match its SHA-256")


def _copy(source: IO[bytes], target: IO[bytes]) -> str:
    digest = hashlib.sha256()
    while block := source.read(1 << 20):
        digest.update(block)
        target.write(block)
    return digest.hexdigest()


def _place(root: Path, name: str) -> Path:
    path = root / name
    if ".." in PurePosixPath(name).parts or not path.parent.resolve().is_relative_to(root.resolve()):
        raise ValueError(f"{name} climbs out of it")
    path.parent.mkdir(parents=True, exist_ok=True)
    return path
