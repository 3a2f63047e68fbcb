"""Character Card V1, V2 and V3, to our folder."""

import base64
import hashlib
import json
import re
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass
from typing import Any

from athena.core.phrases import phrase
from personas.formats import json_files, lorebooks, native, png
from personas.formats.folder import AVATAR, Folder
from personas.formats.foreign.converted import Converted, folder_of, one_line, soul_of
from personas.formats.json_files import Loose
from personas.lore import macros

CARD, BOOK = "card.json", f"{lorebooks.FOLDER}card.json"
OURS = "athena"  # in `extensions`: her files as they were, so that a card of ours comes back whole
# The second names are those of Pygmalion and its kin.
TEXTS = {
    "name": "char_name",
    "description": "char_persona",
    "personality": "personality",
    "scenario": "world_scenario",
    "first_mes": "char_greeting",
    "mes_example": "example_dialogue",
    "system_prompt": "system_prompt",
    "post_history_instructions": "post_history_instructions",
    "nickname": "nickname",
}
LISTS = ("alternate_greetings", "group_only_greetings")
SOUL_FIELDS = ("description", "personality", "scenario", "system_prompt")
_EMBEDDED = re.compile(r"^(embedd?ed://|__asset:)")


@dataclass(frozen=True)
class Words:
    """All of a card that a prompt may hold."""

    texts: dict[str, str]
    lists: dict[str, list[str]]

    @classmethod
    def of(cls, data: Loose) -> "Words":
        texts = {name: macros.in_braces(data.get(name, other).text()) for name, other in TEXTS.items()}
        return cls(texts, {name: list(map(macros.in_braces, data[name].texts())) for name in LISTS})

    def soul(self, name: str, *, as_before: bool = False) -> str:
        """Earlier releases put the post-history instructions in it too."""
        parts = dict(zip(("Personality", "Scenario", "Instructions"), SOUL_FIELDS[1:], strict=True))
        parts |= {"Reminders": native.LAST_WORD} if as_before else {}
        return soul_of(name, self.texts["description"], {title: self.texts[field] for title, field in parts.items()})

    def manner(self, name: str) -> dict[str, Any]:
        nickname, blocks = one_line(self.texts["nickname"]), re.split(r"(?i)<START>", self.texts["mes_example"])
        return {
            "name": name,
            "nickname": nickname,
            "greetings": list(filter(None, [self.texts["first_mes"], *self.lists["alternate_greetings"]])),
            "group_greetings": self.lists["group_only_greetings"],
            "example_dialogues": [block.strip() for block in blocks if block.strip()],
            native.LAST_WORD: self.texts[native.LAST_WORD],
        }

    def digest(self) -> str:
        return hashlib.sha256(json.dumps([self.texts, self.lists]).encode()).hexdigest()


def is_card(root: Loose) -> bool:
    marks = ("first_mes", "mes_example", "char_persona", "char_greeting")
    is_v1 = root.has(*marks) or (root.has("name") and root.has("description") and root.has("personality", "scenario"))
    is_unlabelled = root.has("data") and root["data"].has(*marks)
    return (root.has("spec") and root["spec"].text().lower().startswith("chara_card")) or is_v1 or is_unlabelled


def data_of(root: Loose) -> Loose:
    return root["data"] if root["data"].value else root


def convert(
    root: Loose, *, name: str, picture: bytes | None = None, asset: Callable[[str], bytes | None] = lambda path: None
) -> Converted:
    data = data_of(root)
    words, book = Words.of(data), data["character_book"]
    if not (
        any(words.texts[field] for field in (*SOUL_FIELDS, native.LAST_WORD, "first_mes", "mes_example")) or book.value
    ):
        raise root.error("is a character card with no description, personality, scenario, greeting or lorebook.")
    name = one_line(words.texts["name"] or name)
    version = root["spec"].text().lower().removeprefix("chara_card_").upper() or "V1"
    found = Converted(phrase("Character Card {}", version[:8]), folder_of(words.soul(name), words.manner(name)), name)
    found.place(native.SOUL, {field: words.texts[field] for field in SOUL_FIELDS})
    found.place(native.LORE, {"the end of a very long description": native.LORE in found.folder.texts})
    spoken = {field: words.texts[field] for field in ("name", "nickname", "first_mes", "mes_example", native.LAST_WORD)}
    found.place(native.MANNER, spoken | words.lists)
    if book.value:
        found.unused += lorebooks.read(book).unused
        found.folder.others[BOOK] = json_files.dump(book.value)
        found.placed.append(("character_book", BOOK))
    if picture := picture or _icon(data, asset):
        found.folder.others[AVATAR] = png.as_avatar(picture, file=root.file)
        found.placed.append((phrase("its picture"), AVATAR))
    _take_back_ours(found, data["extensions"][OURS], words)
    kept = {
        key: value
        for key, value in data.mapping().items()
        if json_files.plain_key(key) not in ("characterbook", "spec", "specversion")
    }
    kept |= {"extensions": _without_ours(data)} if data["extensions"].has(OURS) else {}
    found.folder.others[CARD] = json_files.dump(kept)
    idle = Loose(kept, root.file).others(*TEXTS, *TEXTS.values(), *LISTS)
    found.unused += [phrase("{} (kept in {}, for export)", ", ".join(idle), CARD)] * bool(idle)
    found.unused += [phrase("assets other than her picture")] * (len(data["assets"].items()) > 1)
    return found


def _without_ours(data: Loose) -> dict[str, Any]:
    return {key: value for key, value in data["extensions"].mapping().items() if key != OURS}


def _take_back_ours(found: Converted, ours: Loose, words: Words) -> None:
    """If the card was edited elsewhere, its own words win, and only what a card cannot hold is taken from ours."""
    files = {
        path: text
        for path, text in ours["files"].mapping().items()
        if path in native.TEXT_FILES and isinstance(text, str)
    }
    if native.SOUL not in files:
        return
    is_unedited = ours["digest"].text() == words.digest()
    rest = {path: text for path, text in files.items() if path not in found.folder.texts}
    found.folder = Folder(files if is_unedited else found.folder.texts | rest, found.folder.others)
    found.placed.append((f"extensions.{OURS}", ", ".join(files if is_unedited else rest)))
    if BOOK in found.folder.others:  # less the entries that were made from lore.md, which is back
        book = json.loads(found.folder.others.pop(BOOK))
        book["entries"] = [
            each.value for each in Loose(book, BOOK)["entries"].items() if not each["extensions"].has(OURS)
        ]
        found.folder.others.update({BOOK: json_files.dump(book)} if book["entries"] else {})


def _icon(data: Loose, asset: Callable[[str], bytes | None]) -> bytes | None:
    """One at a web address is not fetched."""
    icons = [each for each in data["assets"].items() if each["type"].text() == "icon"]
    for uri in (each["uri"].text() for each in sorted(icons, key=lambda each: each["name"].text() != "main")):
        if _EMBEDDED.match(uri) and (content := asset(_EMBEDDED.sub("", uri))):
            return content
        with suppress(ValueError):
            if uri.startswith("data:image/"):
                return base64.b64decode(uri.partition(",")[2])
    return None
