"""JSON that a person saved, or that another program wrote."""

import json
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property
from typing import Any

from athena.core.text import parse_json
from personas.errors import Invalid, InvalidFile

_TRUTHS = {"true": True, "yes": True, "1": True, "false": False, "no": False, "0": False}


def load(text: str, *, file: str, line: int | None = None) -> Any:
    """`line` is where the text stands in its file, if it is only one line of that."""
    try:
        return parse_json(text, object_pairs_hook=_without_twins)
    except Invalid as error:
        if isinstance(cause := error.__context__, json.JSONDecodeError):
            raise InvalidFile(f"not valid JSON: {_in_words(cause)}.", file=file, line=line or cause.lineno) from None
        raise InvalidFile(str(error), file=file, line=line) from None


def dump(value: Any) -> bytes:
    return (json.dumps(value, ensure_ascii=False, indent=2) + "\n").encode()


def _in_words(error: json.JSONDecodeError) -> str:
    before, rest = error.doc[: error.pos].rstrip(), error.doc[error.pos :].lstrip()
    if not (before or rest):
        return "it is empty"
    if rest.startswith("```"):
        return "remove the ``` lines around it"
    if rest.startswith(("//", "/*", "#")):
        return "it cannot hold comments"
    if before.endswith(",") and rest.startswith(("]", "}")):
        return f"remove the comma before {rest[0]}"
    return error.msg


def _without_twins(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
    if len(found := dict(pairs)) < len(pairs):
        for key, count in Counter(key for key, _ in pairs).items():
            if count > 1 and any(name == key and value != found[key] for name, value in pairs):
                raise Invalid(f"the key {key!r} is given twice, with different values.")
    return found


@dataclass(frozen=True)
class Loose:
    """A JSON value, read as its author meant it: keys in any case, null for empty, one item for a list of one."""

    value: Any
    file: str
    path: str = ""
    line: int | None = None

    def error(self, cause: str) -> InvalidFile:
        return InvalidFile(f"`{self.path}` {cause}" if self.path else cause, file=self.file, line=self.line)

    def mapping(self) -> dict[str, Any]:
        if self.value in (None, "", []):
            return {}
        if not isinstance(self.value, dict):
            raise self.error("must be an object, in { }.")
        return self.value

    @cached_property
    def _spellings(self) -> dict[str, str]:
        return {plain_key(key): key for key in self.mapping()}

    def has(self, *keys: str) -> bool:
        return isinstance(self.value, dict) and any(plain_key(key) in self._spellings for key in keys)

    def get(self, *keys: str) -> "Loose":
        """The first of these that is there and is not null or blank."""
        for key in keys:
            written = key if key in self.mapping() else self._spellings.get(plain_key(key))
            if written is not None and self.value[written] not in (None, ""):
                return self._inner(self.value[written], written)
        return self._inner(None, keys[0])

    __getitem__ = get

    def items(self) -> list["Loose"]:
        found = self.value if isinstance(self.value, list) else [self.value]
        return [self._inner(each, str(number)) for number, each in enumerate(found) if each is not None]

    def children(self) -> Iterator["Loose"]:
        return (self._inner(each, key) for key, each in self.mapping().items())

    def text(self) -> str:
        if isinstance(self.value, dict) and self.value:
            raise self.error("must be text.")
        if isinstance(self.value, list | dict):
            return "\n".join(self.texts()) if self.value else ""
        written = "" if self.value is None else self.value if isinstance(self.value, str) else json.dumps(self.value)
        return written.replace("\r\n", "\n").strip()

    def texts(self) -> list[str]:
        return [text for each in self.items() if (text := each.text())]

    def flag(self, default: bool = False) -> bool:
        if (written := self.text().lower()) not in ("", *_TRUTHS):
            raise self.error(f"must be true or false, not {written[:40]!r}.")
        return _TRUTHS.get(written, default)

    def number(self, default: float) -> float:
        try:
            if abs(number := float(self.text() or default)) < 1e15:
                return number
        except ValueError:
            pass
        raise self.error(f"must be a number, not {self.text()[:40]!r}.")

    def others(self, *known: str) -> list[str]:
        """The keys besides these that hold anything."""
        plain = set(map(plain_key, known))
        return [
            key
            for key, each in self.mapping().items()
            if plain_key(key) not in plain and each not in (None, "", [], {})
        ]

    def _inner(self, value: Any, key: str) -> "Loose":
        return Loose(value, self.file, f"{self.path}.{key}".lstrip("."), self.line)


def plain_key(key: str) -> str:
    return key.strip().lower().replace("_", "").replace("-", "").replace(" ", "")
