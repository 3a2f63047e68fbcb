"""Measuring, cutting and quoting text."""

import json
import math
import re
from bisect import bisect_right
from collections.abc import Callable
from functools import cache
from typing import Any

from athena.core.phrases import phrase
from personas.errors import Invalid

CJK = "\u3040-\u30ff\u3400-\u9fff\uac00-\ud7af\uf900-\ufaff"
MAX_NESTING = 32
MAX_VALUES = 1_000_000

_CJK = re.compile(f"[{CJK}]")
_UNSTORABLE = re.compile("[\x00\ud800-\udfff]")
_ENCODER = json.JSONEncoder(ensure_ascii=False)
_UP_TO_NEXT_VALUE = r'(?:"(?:[^"\\]++|\\.)*+"|[^",\[{]++)*+[,\[{]'
_CUT = " […] "


def estimate_tokens(text: str) -> int:
    """A token for every 3.5 ASCII characters and one for any other character."""
    plain = len(text.encode("ascii", "ignore"))
    return math.ceil(plain / 3.5) + len(text) - plain


def clip(text: str, tokens: int) -> str:
    """Cut the middle out: a long message usually says what it wants at its start or its end."""
    size = estimate_tokens(text)
    if size <= tokens:
        return text
    keep = len(text)
    while size > tokens and keep > 0:
        keep = min(keep - 1, keep * max(tokens, 0) // size)
        head = keep * 2 // 3
        clipped = text[:head] + _CUT + text[len(text) - (keep - head) :]
        size = estimate_tokens(clipped)
    return clipped if keep > 0 else _CUT.strip()


def quoted(value: object) -> str:
    """One line of JSON, so that no name or message can start a line of its own in a prompt."""
    # JSON leaves these three line breaks as they are.
    return _ENCODER.encode(value).replace("\x85", "\\u0085").replace("\u2028", "\\u2028").replace("\u2029", "\\u2029")


def storable(text: str) -> str:
    """Replace what PostgreSQL cannot hold: NUL and unpaired surrogates."""
    if not _UNSTORABLE.search(text):
        return text
    return text.encode("utf-16", "surrogatepass").decode("utf-16", "replace").replace("\x00", "\ufffd")


def is_mostly_cjk(text: str) -> bool:
    return len(_CJK.findall(text)) * 4 > len(text)


def has_more_values(text: str, most: int) -> bool:
    """Of JSON, by its commas and opening brackets. Parsed, a value takes up to fifty times the room of its text."""
    if len(text) <= most or sum(map(text.count, ",[{")) <= most:
        return False
    return re.match(f"(?:{_UP_TO_NEXT_VALUE}){{{most + 1}}}+", text, re.DOTALL) is not None


def parse_json(text: str | bytes, *, most_values: int | None = None, **options: Any) -> Any:
    """Parse JSON from outside into values that can be stored, or say why not. A long file may hold more values."""
    most_values = most_values or max(MAX_VALUES, len(text) // 12)
    try:
        if isinstance(text, bytes):
            text = text.decode(json.detect_encoding(text), "surrogatepass")
        if has_more_values(text, most_values):
            raise Invalid(f"JSON holds more than {most_values:,} values.")
        value = json.loads(text, **options)
    except RecursionError:
        raise _too_deep() from None
    except ValueError as error:
        raise Invalid(phrase("Not valid JSON: {}", error)) from None
    _check_storable(value, "", 0)
    return value


def _too_deep() -> Invalid:
    return Invalid(f"JSON is nested more than {MAX_NESTING} levels deep.")


def _check_storable(item: Any, field: str, depth: int) -> None:
    if depth > MAX_NESTING:
        raise _too_deep()
    if isinstance(item, str):
        if _UNSTORABLE.search(item):
            raise Invalid("Holds a NUL character or half of a surrogate pair.", field=storable(field))
    elif isinstance(item, dict):
        for key, inner in item.items():
            _check_storable(key, key, depth + 1)
            _check_storable(inner, key, depth + 1)
    elif isinstance(item, list):
        for inner in item:
            _check_storable(inner, field, depth + 1)
    elif isinstance(item, float) and not math.isfinite(item):
        raise Invalid("Holds a number that is not finite.", field=storable(field))


PAGE_TOKENS = 3500


def page_of(text: str, offset: int) -> dict[str, Any]:
    """By tokens, so that a page of Chinese is not cut again on its way into the prompt."""
    page = text[offset : offset + PAGE_TOKENS * 4]
    while (size := estimate_tokens(page)) > PAGE_TOKENS:
        page = page[: len(page) * PAGE_TOKENS // size - 1]
    end = offset + len(page)
    return {"content": page} | ({"next_offset": end} if end < len(text) else {})


def count_that_fit(render: Callable[[int], str], count: int, tokens: int) -> int:
    """How many of `count` items can be rendered within the budget."""
    if not count or estimate_tokens(render(count)) <= tokens:
        return count
    return bisect_right(range(1, count), tokens, key=lambda size: estimate_tokens(render(size)))


def most_that_fit(render: Callable[[int], str], count: int, tokens: int) -> str:
    """Render as many as fit; nothing if none does."""
    render = cache(render)
    kept = count_that_fit(render, count, tokens)
    return render(kept) if kept else ""


def first_lines(text: str, tokens: int) -> str:
    lines = text.splitlines()
    kept = most_that_fit(lambda count: "\n".join(lines[:count]), len(lines), tokens).rstrip()
    return kept if any(line.strip("# ") and not line.startswith("#") for line in kept.splitlines()) else ""


def as_a_word(name: str) -> str:
    """A pattern. Chinese has no spaces, so only an ASCII name must stand apart from other letters."""
    return rf"(?<![A-Za-z0-9]){re.escape(name)}(?![A-Za-z0-9])" if name.isascii() else re.escape(name)
