"""Is this message for her? A function of plain values, with no model call."""

import re
import unicodedata
from collections.abc import Sequence
from dataclasses import dataclass

from personas.text import CJK

# What can continue a name: letters and digits, but not Chinese, which has no spaces.
_WORD_CHARACTER = rf"[^\W{CJK}]"


@dataclass(frozen=True)
class Decision:
    wake: bool
    score: float
    reasons: list[str]


def decide(*, text: str, names: Sequence[str], is_private: bool, is_mention: bool, quotes_her: bool) -> Decision:
    signs = {
        "private chat": is_private,
        "she was mentioned": is_mention,
        "it quotes her": quotes_her,
        "her name was used": any(is_named(name, text) for name in names),
    }
    reasons = [reason for reason, is_there in signs.items() if is_there]
    return Decision(True, 1.0, reasons) if reasons else Decision(False, 0.0, ["not addressed to her"])


def is_named(name: str, text: str) -> bool:
    name, text = (unicodedata.normalize("NFKC", part).casefold() for part in (name, text))
    before = "" if re.match(f"[{CJK}]", name[0]) else f"(?<!{_WORD_CHARACTER})"
    after = "" if re.match(f"[{CJK}]", name[-1]) else f"(?!{_WORD_CHARACTER})"
    return bool(re.search(before + re.escape(name) + after, text))
