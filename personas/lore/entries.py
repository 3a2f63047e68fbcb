"""An entry of her lore, and whether some words name it."""

import math
import re
import time
from dataclasses import dataclass
from enum import IntEnum
from functools import lru_cache
from typing import Any

import regex

LONGEST_PATTERN, MOST_REPEATS = 500, 2000
SECONDS_A_PATTERN = 0.02
_SLASHED = re.compile(r"/(.+)/([gimsuy]*)", re.S)
_FLAGS = {"i": regex.I, "m": regex.M, "s": regex.S}


class Logic(IntEnum):
    """What the secondary keys must do. The numbers are SillyTavern's."""

    ANY = 0
    NOT_ALL = 1
    NONE = 2
    ALL = 3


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


class Scan:
    """Looks for keys. All patterns share one allowance of time, and one that overruns its own does not match."""

    def __init__(self, seconds: float = 0.25) -> None:
        self.seconds_left = seconds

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

    def _holds(self, text: str, key: str, entry: BookEntry) -> bool:
        if pattern := _compiled(key):
            return self._matches(pattern, text)
        haystack, needle = (text, key) if entry.is_case_sensitive else (_lowered(text), key.lower())
        if needle in haystack:
            # Only ASCII is inside a word, so a Chinese key is found in mid-sentence.
            edges = [r"(?<!\w)" * needle[0].isascii(), r"(?!\w)" * needle[-1].isascii()]
            return not entry.is_whole_words or bool(re.search(re.escape(needle).join(edges), haystack, re.ASCII))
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
