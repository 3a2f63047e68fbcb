"""The macros of character cards. Her files keep them, and they are filled in on the way into a prompt or a chat."""

import hashlib
import re
from collections.abc import Mapping
from typing import Any

from athena.core.language import catalogue

_ANGLED = re.compile(r"<(bot|char|user)>", re.I)
_MACRO = re.compile(r"\{\{\s*(//|\w+)\s*:{0,2}([^{}]{0,2000})\}\}")
_SILENT = ("//", "comment", "hidden_key", "original", "trim", "noop")
_CHAT_AND_CLOCK = ("time", "date", "weekday", "isotime", "isodate", "lastmessage", "lastusermessage", "lastcharmessage")


def in_braces(text: str) -> str:
    return _ANGLED.sub(lambda found: "{{user}}" if found[1].lower() == "user" else "{{char}}", text)


def stand_in(language: str) -> str:
    """What {{user}} is in a prompt. A name from a chat is data, and the system message must not change."""
    return catalogue(language).get("User", "User")


def names_the_user(text: str) -> bool:
    return any(name.lower() == "user" for name, _ in _MACRO.findall(text))


def varies(text: str) -> bool:
    """Whether it can differ from one turn to the next."""
    return any(name.lower() in ("random", "roll", *_CHAT_AND_CLOCK) for name in re.findall(r"\{\{\s*(\w+)", text))


def luck(seed: str) -> int:
    """Of 32 bits."""
    return int.from_bytes(hashlib.sha256(seed.encode()).digest()[:4])


def put_in(text: str, values: Mapping[str, str]) -> str:
    """In one pass, so that a value is never read as a macro."""
    return _MACRO.sub(lambda found: values.get(found[1].lower(), found[0]), text)


def expand(value: Any, *, char: str, user: str, seed: str = "") -> Any:
    """In every text of a plain value. Chance is settled by the text and `seed`. Unknown ones stay."""
    if isinstance(value, dict):
        return {key: expand(each, char=char, user=user, seed=seed) for key, each in value.items()}
    if isinstance(value, list):
        return [expand(each, char=char, user=user, seed=seed) for each in value]
    if not (isinstance(value, str) and "{{" in value):
        return value
    names = {"char": char, "agentname": char, "charifnotgroup": char, "user": user, "newline": "\n"} | dict.fromkeys(
        _SILENT, ""
    )

    def fill(found: re.Match[str]) -> str:
        name, argument = found[1].lower(), found[2].strip()
        drawn = luck(f"{seed * (name != 'pick')}{found.start()}{found[0]}")
        if name in ("random", "pick"):
            choices = argument.split("::") if "::" in argument else re.split(r"(?<!\\),", argument)
            return choices[drawn % len(choices)].replace("\\,", ",").strip()
        if name == "roll" and (dice := re.fullmatch(r"(?:(\d{0,3})d)?([1-9]\d{0,5})([+-]\d{1,6})?", argument.lower())):
            count = int(dice[1] or 1)
            return str(count + drawn % (count * (int(dice[2]) - 1) + 1) + int(dice[3] or 0))
        if numbered := re.fullmatch(r"(?:user|name)(\d)", name):
            return f"{user} {numbered[1]}"
        return argument[::-1] if name == "reverse" else names.get(name, found[0])

    return _MACRO.sub(fill, _MACRO.sub(fill, value) if re.search(r"\{\{[^}]{0,2000}\{\{", value) else value)
