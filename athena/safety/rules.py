"""safety.yaml as plain values."""

import re
import unicodedata
from dataclasses import dataclass
from enum import IntEnum

from athena.core.phrases import phrase
from personas.formats import yaml
from personas.formats.yaml import Node


class Level(IntEnum):
    SAFE = 0
    CONFIRM = 1
    FORBIDDEN = 2


_ACTIONS = {"confirm": Level.CONFIRM} | dict.fromkeys(["forbid", "forbidden", "deny", "block"], Level.FORBIDDEN)
_NAME = re.compile(r"[\w.:/-]+")
_INVISIBLE = re.compile("[\u00ad\u200b-\u200f\u2060-\u2064\ufeff]")


def normalised(text: str) -> str:
    return _INVISIBLE.sub("", unicodedata.normalize("NFKC", text)).casefold()


@dataclass(frozen=True)
class Pattern:
    text: str
    level: Level

    def is_in(self, normalised_value: str) -> bool:
        letters = "".join(normalised(self.text).split())
        # Only ASCII counts as being inside a word: Chinese has no spaces, so 请format is a word's start.
        start = "(?<![a-z0-9])" if letters[0].isascii() and letters[0].isalnum() else ""
        # Spacing is free between words, and between Chinese characters, but "for material" is not "format".
        pieces = re.findall(r"[a-z0-9]+|\S", normalised(self.text))
        return bool(re.search(start + r"\s*".join(map(re.escape, pieces)), normalised_value))


@dataclass(frozen=True)
class Rules:
    levels: dict[str, Level]  # by tool name or category
    patterns: tuple[Pattern, ...]


def parse(text: str, *, file: str) -> Rules:
    """Unknown keys are errors: a misspelt `forbiden:` must not silently allow everything."""
    root = yaml.load(text, file=file)
    if root.value is None:
        raise root.error("is empty. To have no rules, write `tools: {}`.")
    root.allow_only("tools", "interception")
    tools = root["tools"]
    tools.allow_only("safe", "confirm", "forbidden", "dangerous_patterns")
    silent = root["interception"]["silent"]
    if silent.text().lower() not in ("", "true", "yes", "on"):
        raise silent.error("`silent` can only be true: the safety layer never speaks.")
    # From lax to strict, so that a name listed twice gets the stricter level.
    levels = {_name(item): level for level in Level for item in tools[level.name.lower()].items()}
    return Rules(levels, tuple(_pattern(item) for item in tools["dangerous_patterns"].items()))


def _name(node: Node) -> str:
    if not _NAME.fullmatch(node.text()):
        raise node.error(f"{node.text()!r} is not the name of a tool or category. Give one name to a line, after `- `.")
    return node.text().lower()


def _pattern(node: Node) -> Pattern:
    if isinstance(node.value, str):
        text, action = node, "confirm"
    else:
        node.allow_only("pattern", "action", "description", "reason")
        text, action = node["pattern"], node["action"].text().lower() or "confirm"
    if not normalised(text.text()).strip():
        raise text.error("`pattern` is missing or empty.")
    if action not in _ACTIONS:
        raise node["action"].error(phrase("`action` must be confirm or forbid, not {!r}.", action))
    return Pattern(text.text(), _ACTIONS[action])
