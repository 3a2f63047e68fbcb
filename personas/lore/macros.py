"""The macros of character cards. Her files keep them, and they are filled in on the way into a prompt or a chat."""

import hashlib
import re
from typing import Any

from athena.core.language import catalogue

_ANGLED = re.compile(r"<(bot|char|user)>", re.I)
_MACRO = re.compile(r"\{\{\s*(//|\w+)\s*:{0,2}([^{}]{0,2000})\}\}")
_SILENT = ("//", "comment", "hidden_key", "original", "trim", "noop")


def in_braces(text: str) -> str:
    return _ANGLED.sub(lambda found: "{{user}}" if found[1].lower() == "user" else "{{char}}", text)


def stand_in(language: str) -> str:
    """What {{user}} is in a prompt. A name from a chat is data, and the system message must not change."""
    return catalogue(language).get("User", "User")


def names_the_user(text: str) -> bool:
    return any(name.lower() == "user" for name, _ in _MACRO.findall(text))


def expand(value: Any, *, char: str, user: str) -> Any:
    """In every text of a plain value. Chance is settled by the text, so it is the same each time. Unknown ones stay."""
    if isinstance(value, dict):
        return {key: expand(each, char=char, user=user) for key, each in value.items()}
    if isinstance(value, list):
        return [expand(each, char=char, user=user) for each in value]
    if not (isinstance(value, str) and "{{" in value):
        return value
    names = {"char": char, "agentname": char, "user": user, "newline": "\n"} | dict.fromkeys(_SILENT, "")

    def fill(found: re.Match[str]) -> str:
        name, argument = found[1].lower(), found[2].strip()
        luck = int.from_bytes(hashlib.sha256(f"{found.start()}{found[0]}".encode()).digest()[:4])
        if name in ("random", "pick"):
            choices = argument.split("::") if "::" in argument else re.split(r"(?<!\\),", argument)
            return choices[luck % len(choices)].replace("\\,", ",").strip()
        if name == "roll" and (dice := re.fullmatch(r"(?:(\d{0,3})d)?([1-9]\d{0,5})", argument.lower())):
            count = int(dice[1] or 1)
            return str(count + luck % (count * (int(dice[2]) - 1) + 1))
        if numbered := re.fullmatch(r"(?:user|name)(\d)", name):
            return f"{user} {numbered[1]}"
        return argument[::-1] if name == "reverse" else names.get(name, found[0])

    return _MACRO.sub(fill, _MACRO.sub(fill, value) if re.search(r"\{\{[^}]{0,2000}\{\{", value) else value)
