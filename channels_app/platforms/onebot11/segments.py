"""A OneBot 11 message, whether it came as an array or as a CQ string."""

import re
from typing import Any

Segment = tuple[str, dict[str, Any]]
_CODE = re.compile(r"\[CQ:([\w.-]+)((?:,[^,\[\]]*)*)\]")


def segments_of(message: Any) -> list[Segment]:
    if not isinstance(message, str):
        return [
            (each["type"], each.get("data") or {}) for each in (message if isinstance(message, list) else [message])
        ]
    segments: list[Segment] = []
    position = 0
    for code in _CODE.finditer(message):
        pairs = (pair.partition("=") for pair in code[2].split(",")[1:])
        segments.append(("text", {"text": _unescaped(message[position : code.start()])}))
        segments.append((code[1], {key: _unescaped(value.replace("&#44;", ",")) for key, _, value in pairs}))
        position = code.end()
    return [*segments, ("text", {"text": _unescaped(message[position:])})]


def _unescaped(text: str) -> str:
    return text.replace("&#91;", "[").replace("&#93;", "]").replace("&amp;", "&")
