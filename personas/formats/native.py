"""Athena's own persona format, from the files' text to plain values."""

import re
from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any

from athena.core import language
from athena.core.phrases import phrase
from athena.core.text import is_mostly_cjk, storable
from personas.errors import InvalidFile
from personas.formats import yaml
from personas.formats.given_names import find_name
from personas.formats.yaml import Node
from personas.mood import TRAITS

ROUTINE = "routine"  # a key of persona.yaml that she is shown only when she plans her day
SOUL = "soul.md"
MANNER = "persona.yaml"
LORE = "lore.md"
EPISODES = "memories/episodes.yaml"
RELATIONSHIPS = "memories/relationships.yaml"
EVOLUTION = "growth/evolution.md"
TEXT_FILES = (SOUL, MANNER, LORE, EPISODES, RELATIONSHIPS, EVOLUTION)
LAST_WORD = "post_history_instructions"  # a key of her manner

MAX_NAME = 100
MAX_INTERESTS = 60
MAX_SOUL_CHARACTERS = 40_000
MAX_FILE_CHARACTERS = 512 * 1024


@dataclass(frozen=True)
class AuthoredEpisode:
    id: str
    date: str
    summary: str
    details: str
    emotions: list[str]


@dataclass(frozen=True)
class AuthoredRelationship:
    key: str
    name: str
    first_met: str
    feeling: str
    closeness: int
    notes: list[str]
    history: list[Any]


@dataclass(frozen=True)
class ParsedPersona:
    name: str
    aliases: list[str]
    language: str
    soul: str
    lore: str
    manner: dict[str, Any]
    big_five: dict[str, float]
    interests: list[str]
    episodes: list[AuthoredEpisode]
    relationships: list[AuthoredRelationship]
    nickname: str  # what {{char}} is, if not her name
    greetings: list[str]
    group_greetings: list[str]
    example_dialogues: list[str]
    warnings: list[str] = field(default_factory=list)


def parse(files: Mapping[str, str], *, fallback_name: str) -> ParsedPersona:
    for path, text in files.items():
        _check_text(path, text)
    soul = files.get(SOUL, "")
    if not soul.strip():
        raise InvalidFile(phrase("is missing or empty. A persona needs a soul."), file=SOUL)
    manner = yaml.load(files.get(MANNER, ""), file=MANNER)
    name = _name(manner["name"]) or find_name(soul)
    guessed = phrase("No name was found, so she is called {!r}. Add `name:` to {}.", fallback_name, MANNER)
    return ParsedPersona(
        name=name or fallback_name[:MAX_NAME],
        aliases=[alias for item in manner["aliases"].items() if (alias := _name(item))],
        language=_language_in(manner.plain() or {}) or ("zh" if is_mostly_cjk(soul) else "en"),
        soul=soul,
        lore=files.get(LORE, ""),
        manner=manner.plain() or {},
        big_five=_big_five(manner),
        interests=_interests(manner, files.get(LORE, "")),
        episodes=_episodes(yaml.load(files.get(EPISODES, ""), file=EPISODES)),
        relationships=_relationships(yaml.load(files.get(RELATIONSHIPS, ""), file=RELATIONSHIPS)),
        nickname=_name(manner["nickname"]),
        greetings=_lines(manner["greetings"]),
        group_greetings=_lines(manner["group_greetings"]),
        example_dialogues=_lines(manner["example_dialogues"]),
        warnings=[] if name else [guessed],
    )


def voice_in(manner: Mapping[str, Any]) -> dict[str, Any]:
    """Less the keys that are settings for the software, or are shown in their own way."""
    apart = (
        "name",
        "aliases",
        "big_five",
        "nickname",
        ROUTINE,
        *[LAST_WORD] * bool(last_word_in(manner)),
        *["language"] * bool(_language_in(manner)),
    )
    is_lines = ("greetings", "group_greetings", "example_dialogues")
    return {
        key: each
        for key, each in manner.items()
        if key.lower() not in apart and not (key.lower() in is_lines and _is_texts(each))
    }


def last_word_in(manner: Mapping[str, Any]) -> str:
    """What she is told at the very end of each prompt."""
    return written if isinstance(written := manner.get(LAST_WORD), str) else ""


def _language_in(manner: Mapping[str, Any]) -> str:
    """With any value but a catalogue's name, the key is the author's own, and part of her manner."""
    return str(manner["language"]) if manner.get("language") in language.known() else ""


def _is_texts(value: Any) -> bool:
    return all(isinstance(each, str | None) for each in (value if isinstance(value, list) else [value]))


def _lines(node: Node) -> list[str]:
    """In any other shape it is the author's own key, and part of her manner."""
    return node.texts() if _is_texts(node.plain()) else []


def _check_text(path: str, text: str) -> None:
    if path not in TEXT_FILES:
        raise InvalidFile(f"is not one of a persona's files: {', '.join(TEXT_FILES)}.", file=path)
    limit = MAX_SOUL_CHARACTERS if path == SOUL else MAX_FILE_CHARACTERS
    if len(text) > limit:
        raise InvalidFile(phrase("has {:,} characters; the limit is {:,}.", len(text), limit), file=path)
    if storable(text) != text:
        raise InvalidFile("holds a NUL character or half of a surrogate pair.", file=path)


def _name(node: Node) -> str:
    name = " ".join(node.text().split())
    if len(name) > MAX_NAME:
        raise node.error(phrase("{} is longer than {} characters.", node.name, MAX_NAME))
    return name


def _big_five(manner: Node) -> dict[str, float]:
    """Under `big_five`. Folders use `traits` for many things, so that counts only where it names one of the five."""
    given = manner["big_five"]
    if given.value is not None:
        given.allow_only(*TRAITS)
    elif isinstance(manner["traits"].value, dict):
        given = manner["traits"]
    return {trait: value for trait in TRAITS if (value := given[trait].number(-1, 1)) is not None}


def _interests(manner: Node, lore: str) -> list[str]:
    """With none listed, each section of her lore stands in for one."""
    listed = manner["interests"]
    if isinstance(listed.value, dict):
        return [f"{topic}: {_flat(more.plain())}" for topic, more in listed.value.items()][:MAX_INTERESTS]
    sections = [
        " ".join(section.split()) for section in re.split(r"^#+ ", lore, flags=re.M)[1:] if "\n" in section.strip()
    ]
    return [text[:300] for text in [_flat(item.plain()) for item in listed.items()] or sections][:MAX_INTERESTS]


def _flat(value: Any) -> str:
    if isinstance(value, dict):
        return _flat(list(value.values()))
    return ", ".join(map(_flat, value)) if isinstance(value, list) else str(value or "")


def _under(root: Node, key: str) -> Node:
    """The file's one section. Without this check a misspelt heading would read as an empty file."""
    if root.mapping() and key not in map(str.lower, root.mapping()):
        raise root.error(phrase("expected `{}:` at the top, found `{}:`.", key, next(iter(root.mapping()))))
    return root[key]


def _episodes(root: Node) -> list[AuthoredEpisode]:
    episodes = []
    for node in (root if isinstance(root.value, list) else _under(root, "episodes")).items():
        if not (node["summary"].text() or node["details"].text()):
            raise node.error(phrase("an episode needs a `summary` or `details`."))
        episodes.append(
            AuthoredEpisode(
                id=node["id"].text(),
                date=node["date"].text(),
                summary=node["summary"].text(),
                details=node["details"].text(),
                emotions=node["emotions"].texts(),
            )
        )
    return episodes


def _relationships(root: Node) -> list[AuthoredRelationship]:
    return [
        AuthoredRelationship(
            key=key,
            name=node["name"].text() or key,
            first_met=node["first_met"].text(),
            feeling=node["current_feeling"].text(),
            closeness=round(node["closeness"].number(0, 10) or 0),
            notes=node["notes"].texts(),
            history=[entry.plain() for entry in node["history"].items()],
        )
        for key, node in _under(root, "relationships").mapping().items()
    ]
