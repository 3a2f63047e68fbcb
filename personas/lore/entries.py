"""An entry of her lore, and whether some words name it."""

import math
import re
import time
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from enum import IntEnum
from functools import lru_cache
from typing import Any

import regex

from personas.lore import macros

LONGEST_PATTERN, MOST_REPEATS = 500, 2000
SECONDS_A_PATTERN = 0.02
_SLASHED = re.compile(r"/(.+)/([gimsuy]*)", re.S)
_FLAGS = {"i": regex.I, "m": regex.M, "s": regex.S}
# Some scripts put no space between words, and Korean joins endings to them. A key is found anywhere in those.
_IN_A_WORD = regex.compile(r"(?![\p{scx=Han}\p{scx=Hira}\p{scx=Kana}\p{Hangul}\p{Thai}\p{Lao}\p{Khmer}\p{Myanmar}])\w")


class Logic(IntEnum):
    """What the secondary keys must do. The numbers are SillyTavern's."""

    ANY = 0
    NOT_ALL = 1
    NONE = 2
    ALL = 3


class Position(IntEnum):
    """Where an entry goes. The numbers are SillyTavern's."""

    BEFORE_CHARACTER = 0
    AFTER_CHARACTER = 1
    ABOVE_NOTE = 2
    BELOW_NOTE = 3
    AT_DEPTH = 4
    BEFORE_EXAMPLES = 5
    AFTER_EXAMPLES = 6
    OUTLET = 7


NOTE_DEPTH = 4  # where SillyTavern has the author's note


@dataclass(frozen=True)
class BookEntry:
    content: str
    title: str = ""
    keys: tuple[str, ...] = ()
    secondary_keys: tuple[str, ...] = ()
    logic: int = Logic.ANY
    is_constant: bool = False
    order: int = 100  # lower comes first
    priority: float = 100  # the lowest is dropped first
    is_case_sensitive: bool = False
    is_whole_words: bool = False
    has_bare_patterns: bool = False  # its keys may be patterns with no slashes around them
    depth: int = 2  # how many of the latest messages are looked at
    leads_on: bool = False  # its own content is looked at too
    is_led_to: bool = True
    is_section: bool = False  # of lore.md, so that any rare word of it is as good as a key
    recursion_level: int = 0  # from 1, only recursion sets it off, and lower levels go first
    position: int = Position.BEFORE_CHARACTER
    messages_below: int = NOTE_DEPTH  # for AT_DEPTH
    groups: tuple[str, ...] = ()  # of each, one entry is used
    weight: float = 100
    is_preferred: bool = False  # in its groups
    is_scored: bool = False  # it gives way to one of its group with more keys found
    chance: float = 100  # in a hundred
    sticky: int = 0  # these three count messages
    cooldown: int = 0
    delay: int = 0
    ignores_budget: bool = False

    @property
    def chat_depth(self) -> int | None:
        """How many messages from the end of the chat its author put it. None is before the chat."""
        in_note = NOTE_DEPTH if self.position in (Position.ABOVE_NOTE, Position.BELOW_NOTE) else None
        return self.messages_below if self.position == Position.AT_DEPTH else in_note

    @property
    def place(self) -> tuple[int, ...]:
        """Sorts entries as they stand in a prompt."""
        return self.chat_depth is not None, -(self.chat_depth or 0), self.position, self.order

    @property
    def is_standing(self) -> bool:
        """It is the same in every turn, so it belongs in the system message, which providers cache."""
        has_conditions = self.groups or self.chance < 100 or self.cooldown or self.delay or self.recursion_level
        return self.is_constant and self.chat_depth is None and not (has_conditions or macros.varies(self.content))

    @property
    def is_outside_budget(self) -> bool:
        return self.is_constant or self.ignores_budget


def standing_text(entries: Iterable[BookEntry]) -> str:
    standing = sorted((entry for entry in entries if entry.is_standing), key=lambda entry: entry.place)
    return "\n\n".join(dict.fromkeys(entry.content for entry in standing))


class Scan:
    """Looks for keys. All patterns share one allowance of time, and one that overruns its own does not match."""

    def __init__(self, fill: Callable[[str], str] = str, seconds: float = 0.25) -> None:
        """`fill` fills in macros."""
        self.fill, self.seconds_left = fill, seconds

    def is_named(self, entry: BookEntry, text: str) -> bool:
        return any(self._holds(text, key, entry) for key in entry.keys)

    def is_allowed(self, entry: BookEntry, text: str) -> bool:
        found = [self._holds(text, key, entry) for key in entry.secondary_keys]
        verdicts = {
            Logic.ANY: any(found),
            Logic.NOT_ALL: not all(found),
            Logic.NONE: not any(found),
            Logic.ALL: all(found),
        }
        return not found or verdicts[Logic(entry.logic)]

    def score(self, entry: BookEntry, text: str) -> int:
        """How many of its keys are found. Secondary keys count only where finding them is what lets it in."""
        counts_all = entry.logic in (Logic.ANY, Logic.ALL)
        return sum(self._holds(text, key, entry) for key in (*entry.keys, *entry.secondary_keys * counts_all))

    def _holds(self, text: str, key: str, entry: BookEntry) -> bool:
        if "{{" in key and not (key := self.fill(key).strip()):
            return False
        if pattern := _compiled(key):
            return self._matches(pattern, text)
        haystack, needle = (text, key) if entry.is_case_sensitive else (_lowered(text), key.lower())
        if needle in haystack:
            return not entry.is_whole_words or _has_word(haystack, needle)
        is_bare = entry.has_bare_patterns and re.search(r"[|\\\[*^$]", key)
        bare = _compiled(f"/{key}/{'' if entry.is_case_sensitive else 'i'}") if is_bare else None
        return bare is not None and self._matches(bare, text)

    def _matches(self, pattern: Any, text: str) -> bool:
        started = time.monotonic()
        try:
            return self.seconds_left > 0 and pattern.search(text, timeout=SECONDS_A_PATTERN) is not None
        except (TimeoutError, MemoryError):
            return False
        finally:
            self.seconds_left -= time.monotonic() - started


def pattern_problem(key: str) -> str:
    """Why a key that is written as a pattern is taken as plain text; empty if it is not."""
    return "it is not valid, or is too large" if _SLASHED.fullmatch(key) and _compiled(key) is None else ""


def _has_word(text: str, word: str) -> bool:
    def is_edge(at: int) -> bool:
        return at == 0 or not (_IN_A_WORD.match(text, at - 1) and _IN_A_WORD.match(text, at))

    return any(is_edge(each.start()) and is_edge(each.end()) for each in re.finditer(re.escape(word), text))


@lru_cache(maxsize=8)
def _lowered(text: str) -> str:
    return text.lower()


@lru_cache(maxsize=8192)
def _compiled(key: str) -> Any:
    if not (written := _SLASHED.fullmatch(key)) or len(key) > LONGEST_PATTERN:
        return None
    # The time-out does not cover compiling, which unrolls counted repeats. Nor may a pattern call itself.
    repeats = math.prod(int(count) + 1 for count in re.findall(r"\{(\d+)", key))
    if repeats > MOST_REPEATS or re.search(r"\(\?(?![:=!<])|\\g", key):
        return None
    try:
        return regex.compile(written[1], regex.ASCII | sum(_FLAGS.get(flag, 0) for flag in set(written[2])))
    except (regex.error, ValueError, OverflowError, RecursionError):
        return None
