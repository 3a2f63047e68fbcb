"""Our folder, to a Character Card V3."""

import base64
from typing import Any

from athena.core.encoding import decode
from personas.formats import json_files, lorebooks, native, png
from personas.formats.folder import MAX_FOLDER_BYTES, Folder, avatar_in, books_in
from personas.formats.foreign.cards import CARD, LISTS, OURS, SOUL_FIELDS, TEXTS, Words
from personas.formats.foreign.converted import as_bullets
from personas.formats.json_files import Loose
from personas.lore import sections

_REQUIRED = {"creator_notes": "", "tags": [], "creator": "", "character_version": ""}


def as_json(folder: Folder, name: str, *, more: dict[str, Any] | None = None) -> bytes:
    card = _card(folder, name, more or {})
    if avatar := avatar_in(folder):
        uri = f"data:image/png;base64,{base64.b64encode(png.as_avatar(avatar, file='Her avatar')).decode()}"
        card["data"]["assets"] = [
            {"type": "icon", "uri": uri, "name": "main", "ext": "png"},
            *card["data"].get("assets", []),
        ]
    return json_files.dump(card)


def as_png(folder: Folder, name: str, *, more: dict[str, Any] | None = None) -> bytes:
    """With a V2 copy, for programs that know no newer."""
    card = _card(folder, name, more or {})
    older = card | {"spec": "chara_card_v2", "spec_version": "2.0"}
    return png.with_cards(avatar_in(folder), {"chara": json_files.dump(older), "ccv3": json_files.dump(card)})


def _card(folder: Folder, name: str, more: dict[str, Any]) -> dict[str, Any]:
    """The card that she came from keeps each field that has not been edited since."""
    her, old = native.parse(folder.texts, fallback_name=name), _read(folder, CARD)
    was = Words.of(old)
    texts, lists, manner = (
        dict(was.texts) | {"name": her.name, "nickname": her.nickname},
        dict(was.lists),
        was.manner(her.name),
    )
    last_word, is_as_before = native.last_word_in(her.manner), her.soul == was.soul(her.name, as_before=True)
    if last_word or not is_as_before:
        texts[native.LAST_WORD] = last_word
    if her.soul != was.soul(her.name) and not is_as_before:
        texts |= dict.fromkeys(SOUL_FIELDS, "") | {"description": her.soul.strip()}
    if hers := as_bullets(native.voice_in(her.manner)):
        texts["personality"] = f"{texts['personality']}\n{hers}".strip()
    if her.greetings != manner["greetings"]:
        texts["first_mes"], *lists["alternate_greetings"] = her.greetings or [""]
    if her.example_dialogues != manner["example_dialogues"]:
        texts["mes_example"] = "\n".join(f"<START>\n{each}" for each in her.example_dialogues)
    lists["group_only_greetings"] = her.group_greetings
    data = _REQUIRED | {
        key: old.value[key] for key in old.others(*TEXTS, *TEXTS.values(), *LISTS, "assets", "extensions")
    }
    data |= texts | lists | _book(folder, her.lore)
    if elsewhere := [each.value for each in old["assets"].items() if each["uri"].text().startswith("http")]:
        data["assets"] = elsewhere
    ours = {"files": folder.texts, "digest": Words.of(Loose(data, CARD)).digest()}
    data["extensions"] = old["extensions"].mapping() | {OURS: ours | more}
    return {"spec": "chara_card_v3", "spec_version": "3.0", "data": data}


def _book(folder: Folder, lore: str) -> dict[str, Any]:
    """A card has one, so her books and her lore.md are joined."""
    books = [_read(folder, path) for path in books_in(folder.others)]
    entries = [entry for book in books for entry in lorebooks.as_card_entries(book)]
    standing, parts = sections.split(lore)
    ours = {"enabled": True, "insertion_order": 100, "use_regex": False, "extensions": {OURS: native.LORE}}
    entries += [ours | {"keys": [], "content": standing, "constant": True}] * bool(standing)
    entries += [ours | {"keys": list(each.keys), "content": each.content, "constant": False} for each in parts]
    first = (books[0]["data"] if books[0].has("spec") else books[0]).mapping() if books else {}
    return {"character_book": {"extensions": {}} | first | {"entries": entries}} if entries else {}


def _read(folder: Folder, path: str) -> Loose:
    text = decode(folder.others.get(path, b"{}"), file=path, limit=MAX_FOLDER_BYTES)
    return Loose(json_files.load(text, file=path), path)
