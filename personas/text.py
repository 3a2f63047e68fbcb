"""Measuring, cutting and quoting text."""

import json
import math
import re
from typing import Any

from personas.errors import Invalid

CJK = "\u3040-\u30ff\u3400-\u9fff\uac00-\ud7af\uf900-\ufaff"
MAX_NESTING = 32

_CJK = re.compile(f"[{CJK}]")
_UNSTORABLE = re.compile("[\x00\ud800-\udfff]")
_LINE_BREAKS_THAT_JSON_KEEPS = {0x85: "\\u0085", 0x2028: "\\u2028", 0x2029: "\\u2029"}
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
    return json.dumps(value, ensure_ascii=False).translate(_LINE_BREAKS_THAT_JSON_KEEPS)


def storable(text: str) -> str:
    """Replace what PostgreSQL cannot hold: NUL and unpaired surrogates."""
    if not _UNSTORABLE.search(text):
        return text
    return text.encode("utf-16", "surrogatepass").decode("utf-16", "replace").replace("\x00", "\ufffd")


def is_mostly_cjk(text: str) -> bool:
    return len(_CJK.findall(text)) * 4 > len(text)


def parse_json(text: str | bytes, **options: Any) -> Any:
    """Parse JSON from outside into values that can be stored, or say why not."""
    too_deep = Invalid(f"JSON is nested more than {MAX_NESTING} levels deep.")
    try:
        value = json.loads(text, **options)
    except RecursionError:
        raise too_deep from None
    except ValueError as error:
        raise Invalid(f"Not valid JSON: {error}") from None
    waiting: list[tuple[Any, str, int]] = [(value, "", 0)]
    while waiting:
        item, field, depth = waiting.pop()
        if depth > MAX_NESTING:
            raise too_deep
        if isinstance(item, dict):
            waiting += [(part, storable(key), depth + 1) for key, inner in item.items() for part in (key, inner)]
        elif isinstance(item, list):
            waiting += [(inner, field, depth + 1) for inner in item]
        elif isinstance(item, str) and _UNSTORABLE.search(item):
            raise Invalid("Holds a NUL character or half of a surrogate pair.", field=field)
        elif isinstance(item, float) and not math.isfinite(item):
            raise Invalid("Holds a number that is not finite.", field=field)
    return value
