"""A card's character_book, or SillyTavern's World Info, as plain entries. The file itself is kept as it came."""

import re
from dataclasses import dataclass, field
from typing import Any

from athena.core.phrases import phrase
from personas.formats.json_files import Loose
from personas.lore import macros
from personas.lore.entries import NOTE_DEPTH, BookEntry, Logic, Position, pattern_problem

FOLDER = "lorebooks/"
MOST_ENTRIES, MOST_KEYS, LONGEST_SCAN = 5000, 200, 50
_DECORATOR = re.compile(r"^@@@?\w+.*\n?", re.M)
_NOT_FOLLOWED = ("triggers", "automationId", "role")
_CAMEL_IN_CARDS = ("selectiveLogic", "useProbability")


@dataclass(frozen=True)
class Book:
    entries: list[BookEntry]
    tokens: int = 0  # its own budget, if it has one
    unused: list[str] = field(default_factory=list)


def is_book(root: Loose) -> bool:
    if root.has("spec"):
        return root["spec"].text() == "lorebook_v3"
    return (
        root.has("entries")
        and not root.has("first_mes", "bio")
        and all(each.has("content", "key", "keys") for each in _listed(root))
    )


def read(root: Loose) -> Book:
    root = root["data"] if root.has("spec") else root
    if not root.has("entries") and root.others("name", "description", "extensions"):
        raise root.error("has no `entries`, so it is not a lorebook.")
    if len(listed := _listed(root)) > MOST_ENTRIES:
        raise root.error(f"has {len(listed):,} entries; the limit is {MOST_ENTRIES:,}.")
    entries, unused = [], []
    for each in listed:
        entry, content = _entry(each, root), each["content"].text()
        if each["disable"].flag() or not each["enabled"].flag(True) or "@@dont_activate" in content:
            unused.append(phrase("entries that are switched off"))
        elif entry.position == Position.OUTLET:
            unused.append(phrase("entries that go to an outlet"))
        elif entry.content:
            entries.append(entry)
            unused += [f"`{name}` of entries" for name in _NOT_FOLLOWED if _setting(each, name).value]
            unused += ["`characterFilter` of entries"] * bool(_setting(each, "characterFilter").others("isExclude"))
            problems = ((key, pattern_problem(key)) for key in (*entry.keys, *entry.secondary_keys))
            unused += [f"the key {key[:60]} as a pattern, since {problem}" for key, problem in problems if problem]
    return Book(entries, max(int(root["token_budget"].number(0)), 0), list(dict.fromkeys(unused)))


def as_card_entries(root: Loose) -> list[dict[str, Any]]:
    """World Info's own fields go under `extensions`, as SillyTavern puts them."""
    root, written = root["data"] if root.has("spec") else root, []
    for each in _listed(root):
        entry = _entry(each, root)
        usual: dict[str, Any] = {
            "keys": list(entry.keys),
            "secondary_keys": list(entry.secondary_keys),
            "content": each["content"].text(),
        }
        usual |= {"enabled": not each["disable"].flag(), "constant": entry.is_constant, "insertion_order": entry.order}
        usual |= {"selective": bool(entry.secondary_keys), "use_regex": False, "extensions": {}}
        if each.has("key"):
            names = each.others("key", "keysecondary", "content", "order", "disable")
            more = {_name_in_cards(key): each.value[key] for key in names}
            usual["position"] = "before_char" if entry.position == Position.BEFORE_CHARACTER else "after_char"
            more |= {"case_sensitive": entry.is_case_sensitive, "match_whole_words": entry.is_whole_words}
            written.append(usual | {"comment": entry.title, "extensions": more})
        else:
            written.append(usual | each.mapping())
    return written


def _name_in_cards(name: str) -> str:
    return name if name in _CAMEL_IN_CARDS else re.sub(r"(?<=[a-z])(?=[A-Z])", "_", name).lower()


def _listed(root: Loose) -> list[Loose]:
    entries = root["entries"]
    is_by_id = isinstance(entries.value, dict) and not entries.has("content")
    return list(entries.children()) if is_by_id else entries.items()


def _setting(entry: Loose, name: str) -> Loose:
    return entry[name] if entry[name].value is not None else entry["extensions"][name]


def _entry(each: Loose, book: Loose) -> BookEntry:
    content, order = each["content"].text(), each.get("insertion_order", "order").number(100)
    logic = _setting(each, "selectiveLogic")
    if logic.number(0) not in list(Logic):
        raise logic.error("must be 0, 1, 2 or 3.")
    is_recursive = book["recursive_scanning"].flag(True)  # World Info leaves it to a setting, which is usually on
    decorated = re.search(r"^@@depth +(\d{1,4})\s*$", content, re.M)
    return BookEntry(
        content=macros.in_braces(_DECORATOR.sub("", content).strip()),
        title=each.get("comment", "name").text()[:200],
        keys=_keys(each.get("keys", "key")),
        secondary_keys=_keys(each.get("secondary_keys", "keysecondary")) if each["selective"].flag(True) else (),
        logic=int(logic.number(0)),
        is_constant=each["constant"].flag() or bool(re.search(r"^@@activate\s*$", content, re.M)),
        order=int(order),
        priority=each["priority"].number(order),
        is_case_sensitive=_setting(each, "case_sensitive").flag(),
        is_whole_words=_setting(each, "match_whole_words").flag(),
        has_bare_patterns=each["use_regex"].flag() and not each["extensions"].has("position"),  # not SillyTavern's
        depth=min(max(int(_setting(each, "scan_depth").number(book["scan_depth"].number(2))), 0), LONGEST_SCAN),
        leads_on=is_recursive and not _setting(each, "prevent_recursion").flag(),
        is_led_to=not _setting(each, "exclude_recursion").flag(),
        recursion_level=_recursion_level(_setting(each, "delay_until_recursion")),
        position=Position.AT_DEPTH.value if decorated else _position(each),
        messages_below=int(decorated[1]) if decorated else _count(each, "depth", NOTE_DEPTH),
        groups=_keys(_setting(each, "group")),
        weight=max(_setting(each, "group_weight").number(100), 0),
        is_preferred=_setting(each, "group_override").flag(),
        is_scored=_setting(each, "use_group_scoring").flag(),
        chance=_setting(each, "probability").number(100) if _setting(each, "useProbability").flag(True) else 100,
        sticky=_count(each, "sticky"),
        cooldown=_count(each, "cooldown"),
        delay=_count(each, "delay"),
        ignores_budget=_setting(each, "ignore_budget").flag(),
    )


def _count(entry: Loose, name: str, default: int = 0) -> int:
    written = _setting(entry, name)
    return default if written.value is False else max(int(written.number(default)), 0)


def _recursion_level(written: Loose) -> int:
    """It was a switch before it was a number."""
    return max(int(written.number(0)), 0) if written.text()[:1].isdigit() else int(written.flag())


def _position(entry: Loose) -> int:
    """A card's own field knows only two, so SillyTavern's number beside it goes first."""
    written = entry["extensions"]["position"] if entry["extensions"]["position"].text() else entry["position"]
    if not written.text()[:1].isdigit():
        return int(written.text().lower() == "after_char")
    return int(written.number(0)) if written.number(0) in list(Position) else 0


def _keys(written: Loose) -> tuple[str, ...]:
    """Keys given as one text have commas between them, as they do in an editor."""
    is_one_line = isinstance(written.value, str) and not written.value.startswith("/")
    keys = [each.strip() for each in re.split("[,，]", written.text())] if is_one_line else written.texts()
    if len(keys) > MOST_KEYS:
        raise written.error(f"has more than {MOST_KEYS} keys.")
    return tuple(macros.in_braces(key) for key in keys if key)
