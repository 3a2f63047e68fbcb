"""Finding out from their content what some files are, and turning them into our folder."""

import re
from collections.abc import Sequence
from dataclasses import asdict, replace
from functools import partial
from pathlib import Path, PurePosixPath
from typing import Any

from athena.core.encoding import decode
from athena.core.phrases import phrase
from athena.core.text import is_mostly_cjk
from personas.errors import InvalidFile
from personas.formats import archive, folder, json_files, lorebooks, native, png, records
from personas.formats.folder import MAX_FOLDER_BYTES, Folder, UnreadFile
from personas.formats.foreign import astrbot, cards, eliza, legacy, maibot, openclaw
from personas.formats.foreign.converted import Converted, folder_of, one_line
from personas.formats.json_files import Loose
from personas.formats.logs import readers as logs
from personas.formats.plain_names import answers_to

MAX_FILE_BYTES = records.MAX_BYTES + MAX_FOLDER_BYTES
OURS, LOREBOOK = phrase("Athena folder"), phrase("Lorebook")
LEARNED = "memories/learned.json"
KNOWN = (
    "a character card (PNG, JSON or CHARX), a lorebook, an elizaOS character, a soul, a zip of her folder, "
    "or the settings of AstrBot or MaiBot"
)
_PEERS_FILES = (*astrbot.FILES, *maibot.FILES)
_TOPS = {native.SOUL, cards.CARD, *legacy.MARKS}
# A file dialog gives names without their folders.
_IN_SUBFOLDERS = {PurePosixPath(path).name: path for path in native.TEXT_FILES}
_NO_SOUL = {*_IN_SUBFOLDERS, *openclaw.MARKS, "speech.yaml", "lore.yaml", "skill.md"} - {native.SOUL, "identity.md"}


class IsHistory(InvalidFile):
    def __init__(self, file: str) -> None:
        super().__init__(
            phrase("is a chat history. Import it into a persona, under Memory → Import or with `history import`."),
            file=file,
        )


def read_path(path: Path, *, pick: str = "") -> Converted:
    """`pick` names one of several personas, for a format that holds them."""
    name = path.resolve().name
    if found := _from_a_peer(_peers_files_at(path), pick):
        return _checked(found)
    if path.is_dir():
        return _checked(_from_many(folder.entries_in(path), name))
    content = folder.read_file(path, MAX_FILE_BYTES)
    return _checked(_from_one(name, content, path.resolve().parent.name))


def read_upload(files: Sequence[tuple[str, bytes]], *, pick: str = "") -> Converted:
    if found := _from_a_peer([UnreadFile(name, len(data), partial(bytes, data)) for name, data in files], pick):
        return _checked(found)
    if len(files) == 1:
        return _checked(_from_one(*files[0]))
    entries = [
        UnreadFile(_IN_SUBFOLDERS.get(folder.usual_path(name), name), len(content), partial(bytes, content))
        for name, content in files
    ]
    return _checked(_from_many(entries, phrase("The upload")))


def preview(found: Converted) -> dict[str, Any]:
    books = {path: len(book.entries) for path, book in read_books(found.folder.others).items()}
    her = native.parse(found.folder.texts, fallback_name=found.name)
    return asdict(her) | {
        "names": answers_to(her.name, her.nickname, her.aliases),
        "format": found.format,
        "placed": [{"from": source, "to": target} for source, target in found.placed],
        "unused": found.unused,
        "records": records.brought(found.records) if found.records else [],
        "not_carried": not_carried(found),
        "models": models_of(found),
        "choices": found.choices,
        "picked": found.picked,
        "lorebooks": books,
        "private_notes": found.private_notes,
        "other_files": sorted(found.folder.others),
    }


def models_of(found: Converted) -> list[str]:
    """With no key."""
    return [phrase("{}: {} at {}", task, each.model, each.base_url) for task, each in found.providers.items()]


def not_carried(found: Converted) -> list[str]:
    """What she had in the Athena that this came from, and the file does not hold."""
    if found.records:
        return records.left_behind(has_memories=bool(found.records.tables))
    return records.left_behind_by_a_card() if found.format == OURS else []


def read_books(files: dict[str, bytes]) -> dict[str, lorebooks.Book]:
    return {path: lorebooks.read(_json(path, files[path])) for path in folder.books_in(files)}


def _peers_files_at(path: Path) -> list[UnreadFile]:
    """Their folders hold far more than a persona, so only these files are looked at."""
    if path.is_file():
        files = [path.with_name(name) for name in _PEERS_FILES if path.name in _PEERS_FILES]
    else:
        files = [path / part / name for part in ("", "data", "config") for name in (*_PEERS_FILES, native.SOUL)]
    read = partial(folder.read_file, limit=MAX_FILE_BYTES)
    return [UnreadFile(each.name, each.stat().st_size, partial(read, each)) for each in files if each.is_file()]


def _from_a_peer(entries: list[UnreadFile], pick: str = "") -> Converted | None:
    named = {each.path.lower(): each for each in entries}
    if native.SOUL in named:
        return None
    if files := {name: named[name] for name in astrbot.FILES if name in named}:
        return astrbot.convert(files, pick=pick)
    files = {name: named[name] for name in maibot.FILES if name in named}
    return maibot.convert(files) if files else None


def _checked(found: Converted) -> Converted:
    native.parse(found.folder.texts, fallback_name=found.name)
    read_books(found.folder.others)
    if avatar := folder.avatar_in(found.folder):
        png.as_avatar(avatar, file="Her avatar")
    return found


def _from_one(file: str, content: bytes, parent: str = "") -> Converted:
    stem, usual = re.sub(r"(\.character|\.card)?\.\w{1,8}$", "", file) or file, folder.usual_path(file)
    if archive.is_zip(file, content):
        return _from_many(archive.entries_of(content, name=file), stem, shown_as=file)
    if found := _self_contained(file, content, stem):
        return found
    if content.startswith(png.SIGNATURE):
        raise InvalidFile(
            phrase("is a picture with no character card in it. Chat apps strip the card: send it as a file."), file=file
        )
    if usual in _NO_SOUL:
        raise InvalidFile(
            f"is only a part of a persona, with no {native.SOUL}. Give her whole folder, or a zip of it.", file=file
        )
    if usual.endswith(".csv") or (usual.endswith(".txt") and logs.is_text_log(file, content)):
        raise IsHistory(file)
    if usual in legacy.MARKS or usual.endswith((".md", ".markdown", ".txt")):
        entry = UnreadFile(file if usual in _TOPS else native.SOUL, len(content), partial(bytes, content))
        entries = [entry, *[replace(entry, path=file)] * (usual == "identity.md")]
        return _from_many(entries, (parent or stem) if usual in _TOPS else stem, shown_as=file)
    raise InvalidFile(f"is none of what can be imported: {KNOWN}.", file=file)


def _self_contained(file: str, content: bytes, stem: str) -> Converted | None:
    """A card, a character or a lorebook. None for a file that is neither JSON nor a PNG with a card."""
    if content.startswith(png.SIGNATURE):
        card = png.card_in(content, file=file)
        return (
            cards.convert(_json(file, card), name=stem, picture=png.without_text(content, file=file)) if card else None
        )
    opening = content[:400].translate(None, b"\0\xef\xbb\xbf\xff\xfe\x84\x31\x95\x33 \t\r\n")  # in any encoding
    if not (opening.startswith((b'{"', b"[{")) or file.lower().endswith((".json", ".jsonl"))):
        return None
    if logs.is_log(file, content):
        raise IsHistory(file)
    root = _json(file, content)
    root = root.items()[0] if isinstance(root.value, list) and len(root.items()) == 1 else root
    if lorebooks.is_book(root):
        return _narrator(root, stem)
    if cards.is_card(root):
        return cards.convert(root, name=stem)
    if eliza.is_character(root):
        return eliza.convert(root, name=stem)
    raise InvalidFile(f"is JSON, but none of what can be imported: {KNOWN}.", file=file)


def _from_many(entries: list[UnreadFile], name: str, *, shown_as: str = "") -> Converted:
    shown_as = shown_as or name
    tops = {
        PurePosixPath(each.path).parent for each in entries if folder.usual_path(PurePosixPath(each.path).name) in _TOPS
    }
    if not tops:
        return _from_loose_files(entries, shown_as)
    top = min(tops, key=lambda each: len(each.parts))
    if not all(other.is_relative_to(top) for other in tops):
        raise InvalidFile(phrase("holds more than one persona. Import one at a time."), file=shown_as)
    inside = [each for each in entries if PurePosixPath(each.path).is_relative_to(top)]
    found = _from_top(
        [replace(each, path=str(PurePosixPath(each.path).relative_to(top))) for each in inside],
        top.name or name,
        shown_as,
    )
    found.unused += [each.path for each in entries if each not in inside]
    return found


def _from_top(entries: list[UnreadFile], name: str, shown_as: str) -> Converted:
    files: dict[str, UnreadFile] = {}
    for each in entries:
        if (twin := files.setdefault(usual := folder.usual_path(each.path), each)) is not each:
            raise InvalidFile(phrase("and {} could both be {}. Remove one.", twin.path, usual), file=each.path)
    if native.SOUL not in files and cards.CARD in files:
        root = _json(cards.CARD, files[cards.CARD].read())
        return cards.convert(
            root, name=name, asset=lambda path: files[path.lower()].read() if path.lower() in files else None
        )
    folder.check_size(entries, name=shown_as)
    if native.SOUL not in files:
        return legacy.convert(files, name=name)
    soul = decode(files[native.SOUL].read(), file=files[native.SOUL].path)
    if native.MANNER not in files and (openclaw.MARKS & set(files) or openclaw.without_front_matter(soul) != soul):
        return openclaw.convert(files, name=name)
    kept = {
        path: each.read() for path, each in files.items() if records.BELONGINGS in files and records.is_record(path)
    }
    ours = folder.assemble([each for path, each in files.items() if path not in (LEARNED, *kept)], name=shown_as)
    used = {*ours.texts, *folder.books_in(ours.others), *(path for path in ours.others if folder.is_avatar(path))}
    idle = [phrase("{} (kept, for export)", path) for path in sorted(set(ours.others) - used)]
    found = records.read(kept) if kept else None
    idle += [f"{LEARNED}, whose memories could not keep their audience"] * (LEARNED in files and not found)
    idle += [
        phrase("The setting {}", key) for key in records.LOCAL_SETTINGS if found and key in found.belongings.settings
    ]
    return Converted(OURS, ours, name, [(path, path) for path in sorted(used)], idle, records=found)


def _from_loose_files(entries: list[UnreadFile], name: str) -> Converted:
    """One character, and any lorebooks beside it."""
    folder.check_size(entries, name=name)
    read: dict[str, Converted | None] = {}
    for each in entries:
        try:
            read[each.path] = _self_contained(each.path, each.read(), PurePosixPath(each.path).name.partition(".")[0])
        except IsHistory:
            read[each.path] = None
    books = [each for each in read.values() if each and each.format == LOREBOOK]
    characters = [each for each in read.values() if each and each.format != LOREBOOK] or books[:1]
    if len(characters) != 1:
        cause = (
            phrase("holds more than one persona. Import one at a time.")
            if characters
            else f"has no {native.SOUL}, core.yaml or character card."
        )
        raise InvalidFile(cause, file=name)
    found = characters[0]
    for book in (each for each in books if each is not found):
        found.folder.others.update(book.folder.others)
        found.placed += book.placed
        found.unused += book.unused
    found.unused += [path for path, each in read.items() if each is None]
    return found


def _narrator(root: Loose, stem: str) -> Converted:
    """A lorebook that is given to no persona gets one who tells of it."""
    book, name = lorebooks.read(root), one_line(stem)
    if not book.entries:
        raise root.error("is a lorebook with no entry that is switched on and has content.")
    is_chinese = is_mostly_cjk("".join(each.content for each in book.entries[:20]))
    soul = (
        f"我是{name}这个世界的讲述者。有人问起，我就把知道的告诉他。"
        if is_chinese
        else f"I am the narrator of {name}. I tell of this world to whoever asks."
    )
    path = f"{lorebooks.FOLDER}{re.sub(r'[^-_ 0-9A-Za-z¡-힣]', '_', name)}.json"
    texts = folder_of(f"{soul}\n", {"name": name}).texts
    return Converted(
        LOREBOOK, Folder(texts, {path: json_files.dump(root.value)}), name, [(root.file, path)], book.unused
    )


def _json(file: str, content: bytes) -> Loose:
    return Loose(json_files.load(decode(content, file=file, limit=MAX_FOLDER_BYTES), file=file), file)
