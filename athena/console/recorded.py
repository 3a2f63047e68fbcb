"""Translating sentences that the lower layers wrote in English, such as errors and attention's reasons.

They are stored, and served by the API, as they were written. A language's `recorded.json` holds each with `{}` for its
variable parts. In the translation `{0}` is the first of those, and `{0!t}` is it translated in its turn.
"""

import json
import re
from functools import cache
from pathlib import Path

from django.utils.translation import get_language, to_locale

LOCALES = Path(__file__).with_name("locale")
_LONGEST = 1500
_SLOT = re.compile(r"\{(\d)(!t)?\}")


def translated(sentence: str) -> str:
    """One that is not in the table stays as it is."""
    whole, patterns = _table(to_locale(get_language() or "en"))
    if sentence in whole or len(sentence) > _LONGEST:
        return whole.get(sentence, sentence)
    for pieces, pattern, translation in patterns:
        if all(piece in sentence for piece in pieces) and (found := pattern.fullmatch(sentence)):
            return _filled(translation, found.groups())
    return sentence


def _filled(translation: str, parts: tuple[str, ...]) -> str:
    return _SLOT.sub(lambda slot: translated(parts[int(slot[1])]) if slot[2] else parts[int(slot[1])], translation)


@cache
def _table(locale: str) -> tuple[dict[str, str], list[tuple[list[str], re.Pattern[str], str]]]:
    file = LOCALES / locale / "recorded.json"
    table: dict[str, str] = json.loads(file.read_text(encoding="utf-8")) if file.exists() else {}
    # The most exact first.
    variable = sorted(
        (english.split("{}") for english in table if "{}" in english), key=lambda each: -len("".join(each))
    )
    return table, [
        (each, re.compile("(.*?)".join(map(re.escape, each)), re.S), table["{}".join(each)]) for each in variable
    ]
