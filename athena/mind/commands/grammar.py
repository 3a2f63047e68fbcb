"""Reading a command, and a length of time. Functions of plain values."""

import re
import unicodedata
from collections.abc import Sequence
from dataclasses import dataclass
from datetime import timedelta

# Each command, and its other names. The first of those is the one that /help shows in Chinese.
NAMES = {
    "help": ("帮助", "幫助"),
    "quiet": ("安静", "安靜", "闭嘴"),
    "resume": ("恢复", "恢復", "继续"),
    "forgetme": ("忘记我", "忘記我", "忘了我"),
    "dial": ("活跃度", "活躍度"),
    "status": ("状态", "狀態"),
    "why": ("为什么", "為什麼"),
    "wake": ("醒醒", "唤醒", "叫醒"),
    "approve": ("批准",),
    "deny": ("拒绝", "拒絕"),
    "claim": ("认领",),
}
_LONGEST = 400
_MEANINGS = {word: name for name, others in NAMES.items() for word in (name, *others)}
_CHINESE = "|".join(word for word in _MEANINGS if not word.isascii())  # which needs no space after it
_COMMAND = rf"/(?P<word>{_CHINESE}|(?:{'|'.join(NAMES)})(?![A-Za-z0-9/_.-]))"
_ANYWHERE = re.compile(rf"[/／](?:{'|'.join(_MEANINGS)})", re.I)
_UNITS = {
    1: "s|secs?|seconds?|秒钟?",
    60: "m|mins?|minutes?|分钟?|",
    3600: "h|hrs?|hours?|个?小时|个?钟头",
    86_400: "d|days?|天",
}
_NUMBER_WORDS = {"半": 0.5, "两": 2, "an": 1, "a": 1} | {word: n for n, word in enumerate("一二三四五六七八九十", 1)}
_NUMBER = rf"[0-9]{{1,6}}(?:\.[0-9]+)?|[二三四五]十|{'|'.join(_NUMBER_WORDS)}"
_AMOUNT = re.compile(rf"\s*({_NUMBER})\s*([^\d\s]*)")


@dataclass(frozen=True)
class Command:
    name: str
    argument: str
    is_in_chinese: bool
    is_by_her_name: bool


def may_be_a_command(text: str) -> bool:
    return len(text) <= _LONGEST and bool(_ANYWHERE.search(text))


def read(text: str, her_names: Sequence[str], *, mentions_her: bool) -> Command | None:
    """It opens the message, or follows her name. With `mentions_her`, any handle may be hers."""
    if not may_be_a_command(text):
        return None
    names = "|".join(re.escape(_plain(name)) for name in sorted(her_names, key=len, reverse=True))
    tag = rf"@(?:{names})(?![A-Za-z0-9_]){r'|@[^ /]+|<@!?[0-9]+>' if mentions_her else ''}"
    whole = rf"(?P<before>(?:{tag}|{names})[\s,:]*)?(?:{_COMMAND})(?P<argument>.*?)(?P<after>\s*(?:{tag}))?"
    if (found := re.fullmatch(whole, _plain(text), re.I | re.S)) is None:
        return None
    word = found["word"].casefold()
    if word not in _MEANINGS:  # a letter that only looks like ours
        return None
    argument, handles = re.subn(rf"^(?:{tag})", "", found["argument"], flags=re.I)  # as in /quiet@her 5m
    if argument.startswith("@"):
        return None  # it is for another bot
    is_by_her_name = bool(found["before"] or found["after"] or handles)
    return Command(_MEANINGS[word], argument.strip(), not word.isascii(), is_by_her_name)


def read_length(written: str) -> timedelta | None:
    """As 30m, 2 hours, 1h30m or 半小时. A bare number is minutes."""
    written, seconds = written.lower().removeprefix("for ").strip(), 0.0
    while written:
        found = _AMOUNT.match(written)
        unit = found and next((size for size, words in _UNITS.items() if re.fullmatch(words, found[2])), None)
        if not (found and unit):
            return None
        seconds, written = seconds + _number(found[1]) * unit, written[found.end() :]
    return timedelta(seconds=seconds) if 0 < seconds <= 366 * 86_400 else None


def _number(written: str) -> float:
    if written[0].isdecimal():
        return float(written)
    return _NUMBER_WORDS[written] if written in _NUMBER_WORDS else _NUMBER_WORDS[written[0]] * 10


def _plain(text: str) -> str:
    return unicodedata.normalize("NFKC", text).strip()
