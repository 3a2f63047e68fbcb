"""A document's bytes, to its sections."""

import io
import logging
import zipfile
from collections.abc import Callable, Iterator
from pathlib import PurePosixPath
from typing import Any

from athena.core.encoding import decode
from athena.core.phrases import phrase
from memory.knowledge.cutting import Section, sections_of
from personas.errors import AthenaError, InvalidFile

MAX_BYTES, MAX_CHARACTERS, MAX_PAGES = 15 << 20, 5_000_000, 3000
MAX_UNPACKED = 200 << 20  # a Word file is a zip
Report = Callable[[str], None]


def check(name: str, content: bytes) -> None:
    """What can be refused without reading it."""
    if len(content) > MAX_BYTES:
        raise InvalidFile(phrase("is larger than the limit of {} MiB.", MAX_BYTES >> 20), file=name)
    if _reader_for(name, content) is None:
        raise InvalidFile(phrase("is not Markdown, text, PDF, Word (.docx) or a web page."), file=name)


def read(name: str, content: bytes, report: Report = lambda progress: None) -> list[Section]:
    check(name, content)
    reader, sections, size = _reader_for(name, content), [], 0
    assert reader is not None
    try:
        for section in reader(name, content, report):
            sections.append(section)
            if (size := size + len(section.text)) > MAX_CHARACTERS:
                raise InvalidFile(phrase("has more than the limit of {:,} characters.", MAX_CHARACTERS), file=name)
    except AthenaError:
        raise
    except Exception as error:  # each library has errors of its own for a damaged file
        raise InvalidFile(phrase("is damaged, and cannot be read ({}).", type(error).__name__), file=name) from None
    if not any(each.text or each.place for each in sections):
        raise InvalidFile(phrase("holds no text. If it is a scan, put it through OCR first."), file=name)
    return sections


def _reader_for(name: str, content: bytes) -> Callable[[str, bytes, Report], Iterator[Section]] | None:
    by_ending = {".pdf": _pdf, ".docx": _word, ".html": _page, ".htm": _page, ".xhtml": _page}
    by_ending |= dict.fromkeys([".md", ".markdown", ".txt", ".text", ".rst", ""], _text)
    return _pdf if content.startswith(b"%PDF-") else by_ending.get(PurePosixPath(name).suffix.lower())


def _text(name: str, content: bytes, report: Report) -> Iterator[Section]:
    return sections_of(decode(content, file=name, limit=MAX_BYTES))


def _page(name: str, content: bytes, report: Report) -> Iterator[Section]:
    import trafilatura

    html = decode(content, file=name, limit=2 << 20)
    return sections_of(trafilatura.extract(html, output_format="markdown", favor_recall=True, fast=True) or "")


def _pdf(name: str, content: bytes, report: Report) -> Iterator[Section]:
    """A PDF has no headings but its bookmarks."""
    from pypdf import PdfReader

    logging.getLogger("pypdf").setLevel(logging.ERROR)
    pdf = PdfReader(io.BytesIO(content))
    if pdf.is_encrypted and not pdf.decrypt(""):
        raise InvalidFile(phrase("is locked with a password."), file=name)
    if len(pdf.pages) > MAX_PAGES:
        raise InvalidFile(phrase("has more than the limit of {:,} pages.", MAX_PAGES), file=name)
    chapters = {pdf.get_destination_page_number(mark): str(mark.title) for mark in _flat(pdf.outline)}
    chapter = ""
    for number, page in enumerate(pdf.pages):
        if number % 20 == 0:
            report(phrase("Read {:,} of {:,} pages", number, len(pdf.pages)))
        chapter = chapters.get(number, chapter)
        if text := page.extract_text().strip():
            yield Section((chapter, f"p. {number + 1}"), text)


def _flat(outline: list[Any]) -> Iterator[Any]:
    for each in outline:
        yield from _flat(each) if isinstance(each, list) else [each]


def _word(name: str, content: bytes, report: Report) -> Iterator[Section]:
    import docx
    from docx.table import Table

    if sum(each.file_size for each in zipfile.ZipFile(io.BytesIO(content)).infolist()) > MAX_UNPACKED:
        raise InvalidFile(phrase("is larger than the limit of {} MiB.", MAX_UNPACKED >> 20), file=name)
    lines = []
    for block in docx.Document(io.BytesIO(content)).iter_inner_content():
        if isinstance(block, Table):
            lines += [" | ".join(" ".join(cell.text.split()) for cell in row.cells) for row in block.rows]
        else:
            kind, _, level = (block.style.name or "" if block.style else "").lower().partition(" ")
            depth = 1 if kind == "title" else min(int(level), 6) if kind == "heading" and level.isdecimal() else 0
            lines.append(f"{'#' * depth} {block.text}".strip())
    return sections_of("\n\n".join(filter(None, lines)))
