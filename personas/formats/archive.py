"""Zip files, in and out."""

import io
import zipfile
import zlib
from functools import partial
from pathlib import PurePosixPath

from athena.core.phrases import phrase
from personas.errors import InvalidFile
from personas.formats import folder, records
from personas.formats.folder import Folder, UnreadFile

MOST_MEMBERS = 5000
_NAME_IS_UTF8 = 0x800
_DAMAGE = (zipfile.BadZipFile, zlib.error, EOFError, NotImplementedError, ValueError, OSError)


def is_zip(name: str, content: bytes) -> bool:
    """A CHARX may have a picture in front of it."""
    is_behind_a_jpeg = content.startswith(b"\xff\xd8") and zipfile.is_zipfile(io.BytesIO(content))
    return content.startswith((b"PK\x03\x04", b"PK\x05\x06")) or is_behind_a_jpeg


def entries_of(content: bytes, *, name: str) -> list[UnreadFile]:
    """Nothing is unpacked until it is read."""
    if content.count(b"PK\x01\x02") > MOST_MEMBERS:  # counted first, since listing them takes memory too
        raise InvalidFile(f"is over the limit of {MOST_MEMBERS:,} files.", file=name)
    try:
        archive = zipfile.ZipFile(io.BytesIO(content))
    except _DAMAGE as error:
        raise InvalidFile(phrase("is not a zip that can be read ({}).", error), file=name) from None
    found = []
    for member in archive.infolist():
        path = PurePosixPath(_name_of(member).replace("\\", "/"))
        if path.is_absolute() or ".." in path.parts or (path.parts[:1] and path.parts[0].endswith(":")):
            raise InvalidFile(phrase("holds {}, which leads out of its folder.", path), file=name)
        if member.flag_bits & 1:
            raise InvalidFile(phrase("has a password. Zip it again without one."), file=name)
        if member.compress_type not in (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED):  # the others unpack unbounded
            raise InvalidFile(phrase("uses an unusual compression. Zip it again with the default one."), file=name)
        if path.parts and not member.filename.endswith(("/", "\\")) and all(map(folder.is_wanted, path.parts)):
            found.append(UnreadFile(str(path), member.file_size, partial(_unpack, archive, member, name)))
    return found


def write_zip(written: Folder, *, top: str) -> bytes:
    buffer = io.BytesIO()
    with zipfile.ZipFile(buffer, "w", zipfile.ZIP_DEFLATED) as archive:
        for path, content in written.as_bytes().items():
            archive.writestr(f"{top}/{path}", content)
    return buffer.getvalue()


def _unpack(archive: zipfile.ZipFile, member: zipfile.ZipInfo, name: str) -> bytes:
    largest = records.MAX_BYTES if f"/{records.FOLDER}" in f"/{member.filename}" else folder.MAX_FOLDER_BYTES
    if member.file_size > largest:
        raise InvalidFile(f"holds a file that is over the limit of {largest >> 20} MiB.", file=name)
    try:
        with archive.open(member) as file:
            return file.read(member.file_size + 1)  # a size is asked for, since the stated one may be a lie
    except _DAMAGE as error:
        raise InvalidFile(phrase("is not a zip that can be read ({}).", error), file=name) from None


def _name_of(member: zipfile.ZipInfo) -> str:
    """Unmarked names are UTF-8 from macOS, and GBK from a Chinese Windows."""
    if not member.flag_bits & _NAME_IS_UTF8:
        for encoding in ("utf-8", "gb18030"):
            try:
                return member.filename.encode("cp437").decode(encoding)
            except UnicodeError:
                continue
    return member.filename
