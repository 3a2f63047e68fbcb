"""The backup file: a zip, with a manifest of versions and of each file's SHA-256."""

import hashlib
import os
import shutil
import stat
import tempfile
import zipfile
import zlib
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager, suppress
from pathlib import Path, PurePosixPath
from typing import IO

from pydantic import AwareDatetime, BaseModel, ValidationError

from athena.core.phrases import phrase
from personas.errors import InvalidFile

FORMAT = 1
MANIFEST = "manifest.json"
LARGEST_MANIFEST = 64 << 20
SCRATCH = ".athena-"
Report = Callable[[str], None]


class Stored(BaseModel):
    sha256: str
    size: int
    is_program: bool = False


class Contents(BaseModel):
    """For a preview."""

    personas: list[str]
    messages: int
    memories: int


class Manifest(BaseModel):
    format: int
    athena: str
    created_at: AwareDatetime
    migrations: list[str]
    has_secrets: bool
    files: dict[str, Stored] = {}
    folders: list[str] = []
    links: dict[str, str] = {}
    contents: Contents | None = None


def unheard(progress: str) -> None:
    pass


def write(target: Path, manifest: Manifest, sources: Mapping[str, Path], report: Report = unheard) -> None:
    """Written aside, so that the name never holds half a backup. Links are recorded and never followed."""
    found = [each for source in sources.items() for each in _walk(*source)]
    total, done = sum(size for _, _, size in found), 0

    def advance(size: int) -> None:
        nonlocal done
        done += size
        report(phrase("Packed {:,} of {:,} MiB", done >> 20, (total >> 20) + 1))

    with tempfile.TemporaryDirectory(dir=target.parent, prefix=SCRATCH) as folder:
        draft = Path(folder, "draft")
        draft.touch(mode=0o600)
        with zipfile.ZipFile(draft, "w", zipfile.ZIP_DEFLATED, compresslevel=3) as archive:
            for name, path, _ in found:
                with suppress(FileNotFoundError, NotADirectoryError):  # she deleted it meanwhile
                    _add(archive, manifest, name, path, advance)
            archive.writestr(MANIFEST, manifest.model_dump_json(indent=1))
        with draft.open("rb") as written:
            os.fsync(written.fileno())
        draft.replace(target)


def manifest_of(file: Path) -> Manifest:
    with _opened(file) as (_, manifest):
        return manifest


def unpack(file: Path, into: Path) -> Manifest:
    """Returns only if every byte is as the manifest says."""
    with _opened(file) as (archive, manifest):
        if strangers := set(archive.namelist()) - {MANIFEST, *manifest.files}:
            raise ValueError(f"{min(strangers)} is not in its manifest")
        needed, free = sum(each.size for each in manifest.files.values()), shutil.disk_usage(into.parent).free
        if needed > free:
            raise InvalidFile(
                phrase("needs {:,} MiB to unpack, and {:,} are free.", needed >> 20, free >> 20), file=file.name
            )
        for name in manifest.folders:
            _place(into, name).mkdir(exist_ok=True)
        for name, stored in manifest.files.items():
            _extract(archive, name, stored, _place(into, name))
        for name, target in manifest.links.items():
            _place(into, name).symlink_to(target)
        return manifest


@contextmanager
def _opened(file: Path) -> Iterator[tuple[zipfile.ZipFile, Manifest]]:
    try:
        with zipfile.ZipFile(file) as archive:
            with archive.open(MANIFEST) as member:
                manifest = Manifest.model_validate_json(member.read(LARGEST_MANIFEST))
            if manifest.format > FORMAT:
                raise InvalidFile(
                    phrase("was made by a newer Athena ({}). Upgrade first.", manifest.athena), file=file.name
                )
            yield archive, manifest
    except ValidationError:
        raise InvalidFile(phrase("is not a backup of Athena: its manifest cannot be read."), file=file.name) from None
    except (zipfile.BadZipFile, zlib.error, KeyError, ValueError, EOFError, RuntimeError) as error:
        raise InvalidFile(phrase("is damaged, or is not a backup of Athena: {}.", error), file=file.name) from None


def _walk(name: str, path: Path) -> Iterator[tuple[str, Path, int]]:
    with suppress(FileNotFoundError, NotADirectoryError):
        status = path.lstat()
        yield name, path, status.st_size
        for inner in sorted(path.iterdir()) if stat.S_ISDIR(status.st_mode) else []:
            yield from _walk(f"{name}/{inner.name}", inner)


def _add(archive: zipfile.ZipFile, manifest: Manifest, name: str, path: Path, advance: Callable[[int], None]) -> None:
    mode = path.lstat().st_mode
    name = os.fsencode(name).decode(errors="backslashreplace")  # a zip's names are UTF-8
    if stat.S_ISLNK(mode):
        manifest.links[name] = os.fsencode(path.readlink()).decode(errors="backslashreplace")
    elif stat.S_ISDIR(mode):
        manifest.folders.append(name)
    elif stat.S_ISREG(mode):
        descriptor = os.open(path, os.O_RDONLY | os.O_NOFOLLOW)
        with os.fdopen(descriptor, "rb") as source, archive.open(name, "w", force_zip64=True) as member:
            sha256 = _copy(source, member, advance)
            manifest.files[name] = Stored(sha256=sha256, size=source.tell(), is_program=bool(mode & stat.S_IXUSR))


def _extract(archive: zipfile.ZipFile, name: str, stored: Stored, path: Path) -> None:
    path.touch(mode=0o700 if stored.is_program else 0o600)
    with archive.open(name) as member, path.open("wb") as copy:
        if archive.getinfo(name).file_size != stored.size or _copy(member, copy) != stored.sha256:
            raise ValueError(phrase("{} does not match its SHA-256", name))


def _copy(source: IO[bytes], target: IO[bytes], advance: Callable[[int], None] = lambda size: None) -> str:
    digest = hashlib.sha256()
    while block := source.read(1 << 20):
        digest.update(block)
        target.write(block)
        advance(len(block))
    return digest.hexdigest()


def _place(root: Path, name: str) -> Path:
    path = root / name
    if ".." in PurePosixPath(name).parts or not path.parent.resolve().is_relative_to(root.resolve()):
        raise ValueError(f"{name} climbs out of it")
    path.parent.mkdir(parents=True, exist_ok=True)
    return path
