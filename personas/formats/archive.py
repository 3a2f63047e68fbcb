"""A persona's folder as it travels through a browser: loose files, or a zip."""

import io
import zipfile
import zlib
from collections.abc import Iterator, Sequence
from functools import partial
from pathlib import PurePosixPath

from personas.errors import Invalid, InvalidFile
from personas.formats import folder
from personas.formats.folder import Entry, Folder
from personas.formats.native import EPISODES, EVOLUTION, LORE, RELATIONSHIPS, SOUL

_NAME_IS_UTF8 = 0x800
# A file dialog gives names without their folders.
_IN_SUBFOLDERS = {PurePosixPath(path).name: path for path in (EPISODES, RELATIONSHIPS, EVOLUTION)}


def read_upload(files: Sequence[tuple[str, bytes]]) -> Folder:
    """One zip, one Markdown or text file as her soul, or the files of her folder."""
    if len(files) == 1:
        name, content = files[0]
        if content.startswith(b"PK\x03\x04") or name.lower().endswith(".zip"):
            return read_zip(content, name=name)
        if name.lower().endswith((".md", ".markdown", ".txt")) and name.lower() != LORE:
            files = [(SOUL, content)]
    entries = [
        Entry(_IN_SUBFOLDERS.get(folder.usual_path(name), name), len(content), partial(bytes, content))
        for name, content in files
    ]
    found = folder.assemble(entries, name="The upload")
    if SOUL not in found.texts:
        raise Invalid(f"There is no {SOUL} among these files. Choose it too, or a zip of her folder.")
    return found


def read_zip(content: bytes, *, name: str) -> Folder:
    try:
        with zipfile.ZipFile(io.BytesIO(content)) as archive:
            return folder.assemble(_entries(archive, name), name=name)
    except (zipfile.BadZipFile, zlib.error, EOFError, NotImplementedError, ValueError) as error:
        raise InvalidFile(f"is not a zip that can be read ({error}).", file=name) from None


def write_zip(written: Folder, *, top: str) -> bytes:
    buffer = io.BytesIO()
    with zipfile.ZipFile(buffer, "w", zipfile.ZIP_DEFLATED) as archive:
        for path, content in written.as_bytes().items():
            archive.writestr(f"{top}/{path}", content)
    return buffer.getvalue()


def _entries(archive: zipfile.ZipFile, name: str) -> Iterator[Entry]:
    """Those under the folder that holds the soul, however deeply that is wrapped."""
    members = [(PurePosixPath(_name_of(member).replace("\\", "/")), member) for member in archive.infolist()]
    for path, member in members:
        if path.is_absolute() or ".." in path.parts:
            raise InvalidFile(f"holds {path}, which leads out of its folder.", file=name)
        if member.flag_bits & 1:
            raise InvalidFile("has a password. Zip it again without one.", file=name)
        if member.compress_type not in (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED):  # the others unpack unbounded
            raise InvalidFile("uses an unusual compression. Zip it again with the default one.", file=name)
    members = [(path, each) for path, each in members if not each.is_dir() and all(map(folder.is_wanted, path.parts))]
    souls = sorted({path.parent for path, _ in members if path.name.lower() == SOUL}, key=lambda top: len(top.parts))
    if not souls:
        raise InvalidFile(f"has no {SOUL}, so it is not a persona's folder.", file=name)
    if not all(other.is_relative_to(souls[0]) for other in souls):
        raise InvalidFile("holds more than one persona. Upload one at a time.", file=name)
    for path, member in members:
        if path.is_relative_to(souls[0]):
            yield Entry(str(path.relative_to(souls[0])), member.file_size, partial(_unpack, archive, member))


def _unpack(archive: zipfile.ZipFile, member: zipfile.ZipInfo) -> bytes:
    with archive.open(member) as file:
        return file.read(member.file_size + 1)  # a size is asked for, since the stated one may be a lie


def _name_of(member: zipfile.ZipInfo) -> str:
    """Unmarked names are UTF-8 from macOS, and GBK from a Chinese Windows."""
    if not member.flag_bits & _NAME_IS_UTF8:
        for encoding in ("utf-8", "gb18030"):
            try:
                return member.filename.encode("cp437").decode(encoding)
            except UnicodeError:
                continue
    return member.filename
