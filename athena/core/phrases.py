"""Sentences for the operator that are written in English here, and translated when the console shows them.

`phrase("It was cut off {} times.", 3)` reads as that sentence everywhere. It also keeps its template, which is its code
in the console's catalogue, and its values. `str()` keeps them too, so an error carries its phrase. An f-string, a slice
or any other edit gives plain English.
"""

import json
import os
import re
from collections.abc import Callable
from contextlib import suppress
from typing import Any

from django.utils.translation import gettext

MARK = "\x1e"  # opens what is encoded
PARENT_DECODES = "_ATHENA_PARENT_DECODES"  # in the environment of a command whose output the server reads
_SLOT = re.compile(r"\{(?:![rs])?(?::[^{}]*)?\}")


class Phrase(str):
    template: str
    values: list[str]  # already formatted; any may be a phrase itself

    def __str__(self) -> str:
        return self


def phrase(template: str, *values: object) -> str:
    """Slots are as in `str.format`, unnumbered. A translation writes them `{0}`, `{1}`, with no format."""
    slots = zip(_SLOT.findall(template), values, strict=True) if values else ()
    return _made(template, [str(value) if slot == "{}" else slot.format(value) for slot, value in slots])


def translated(sentence: str) -> str:
    """Plain text is only looked up whole. Among a phrase's values it is not looked up at all."""
    if not isinstance(sentence, Phrase):
        return sentence if _SLOT.search(sentence) else gettext(sentence)
    values = [translated(each) if isinstance(each, Phrase) else each for each in sentence.values]
    return _filled(gettext(sentence.template), values)


def edited(sentence: str, edit: Callable[[str], str]) -> str:
    """`edit(sentence)`, which stays a phrase if the same comes of editing each of its values."""
    whole = edit(sentence)
    if not isinstance(sentence, Phrase):
        return whole
    in_parts = _made(sentence.template, [edited(each, edit) for each in sentence.values])
    return in_parts if in_parts == whole else whole


def encoded(value: Any) -> Any:
    """For storing text, or JSON that holds text. A sentence with no values is its own code, and stays as it is."""
    if isinstance(value, dict):
        return {key: encoded(each) for key, each in value.items()}
    if isinstance(value, list | tuple):
        return [encoded(each) for each in value]
    # Plain text with the mark in it is quoted, so that it cannot pose as a phrase.
    if (isinstance(value, Phrase) and value.values) or (isinstance(value, str) and MARK in value):
        return MARK + json.dumps(_as_lists(value), ensure_ascii=False)
    return value


def decoded(value: Any) -> Any:
    if isinstance(value, dict):
        return {key: decoded(each) for key, each in value.items()}
    if isinstance(value, list):
        return [decoded(each) for each in value]
    if isinstance(value, str) and value.startswith(MARK):
        with suppress(ValueError, TypeError, LookupError):  # an earlier release did not quote the mark
            return _from_lists(json.loads(value[1:]))
    return value


def for_output(value: Any) -> Any:
    """What a command prints: English for a person, and codes for the server that ran it."""
    return encoded(value) if PARENT_DECODES in os.environ else value


def _made(template: str, values: list[str]) -> Phrase:
    made = Phrase(_filled(template, values))
    made.template, made.values = template, values
    return made


def _filled(template: str, values: list[str]) -> str:
    return _SLOT.sub("{}", template).format(*values) if values else template


def _as_lists(text: str) -> Any:
    return [text.template, *map(_as_lists, text.values)] if isinstance(text, Phrase) else text


def _from_lists(stored: Any) -> str:
    return stored if isinstance(stored, str) else _made(stored[0], [_from_lists(each) for each in stored[1:]])
