"""Marking where Claude should cache a prompt. Other models find a repeated beginning by themselves."""

import re
from typing import Any

Part = dict[str, Any]

# A cache is found again only at the end of a part, at most 20 parts before a mark. So the history is cut into parts
# that end at the same lines in every turn.
_FOUR_LINES = re.compile(r"(?:\s*+[^\n]++\n){4}")


def marked(text: str) -> list[Part]:
    return [{"type": "text", "text": text, "cache_control": {"type": "ephemeral"}}]


def marked_beginning(text: str, lasting: int) -> list[Part]:
    """`lasting` is how many characters the next turn's text will begin with too."""
    pieces, position = [], 0
    while piece := _FOUR_LINES.match(text, position, min(lasting + 1, len(text.rstrip()))):
        pieces.append(piece[0])
        position = piece.end()
    earlier = ({"type": "text", "text": piece} for piece in pieces[:-1])
    return [*earlier, *(marked(pieces[-1]) if pieces else []), {"type": "text", "text": text[position:]}]
