"""A chat as attention reads it: plain values, the same for a live channel and a replayed log."""

import re
from collections.abc import Mapping
from dataclasses import dataclass
from functools import lru_cache

from athena.core.text import CJK
from memory.search.terms import folded, terms_of

LONGEST_TEXT = 1000

_NICK = re.compile(rf"(?:[^\W{CJK}]|[-\[\]\\`^{{|}}])+")
# What can continue a name: letters and digits, but not Chinese, which has no spaces.
_WORD_CHARACTER = rf"[^\W{CJK}]"
CUES = {
    "asks": r"[?？]|[吗呢]\W*$",
    "you": r"\b(you|your|u|ur)\b|[你您]",
    "me": r"\b(i|my|me|im)\b|我",
    "agrees": r"^\W*(yes|yeah|yep|yup|ok|okay|k|right|sure|true|indeed|exactly|cool|great|nice)\b"
    r"|^\W*(嗯|对|是的|好|行|可以|确实)",
    "denies": r"^\W*(no|nope|nah|not|but|well|actually)\b|^\W*(不|没|但是|可是|其实)",
    "reacts": r"^\W*(ah+|oh+|hm+|heh+|haha+|lol|wow|huh|um+|uh+)\b|^\W*(哦|啊|哈哈|额|呃|草|笑死)",
    "thanks": r"\b(thanks|thank|thx|ty|cheers)\b|谢",
    "welcomes": r"\b(np|welcome|no problem|yw)\b|不客气|没事",
    "to_everyone": r"\b(anyone|anybody|someone|somebody|everyone|guys|folks|people|hi all)\b"
    r"|大家|有人|有没有人|谁知道|各位",
    "greets": r"^\W*(hi|hello|hey|morning|yo)\b|^\W*(你好|早|嗨)",
    "refers_back": r"\b(that|it|those|there|then)\b|那|这样",
    "goes_on": r"^\W*(and|or|so|also|because|then)\b|^\W*(还有|而且|然后|所以)",
    "asks_what": r"^\W*(what|which|how|why|where)\b|什么|怎么|哪|为啥",
    "advises": r"\b(try|should|use|need to|check)\b|试试|应该|建议",
    "command": r"^\s*[!/]",
    "link": r"https?://",
}
_CUES = [re.compile(pattern) for pattern in CUES.values()]


@dataclass(frozen=True)
class Reading:
    text: str  # folded
    tokens: frozenset[str]
    first_token: str
    terms: frozenset[str]
    cues: tuple[bool, ...]


@dataclass(frozen=True)
class Line:
    speaker: str  # a key; two speakers can share a name
    seconds: float
    text: str
    quotes: str | None = None  # the speaker whom it quotes, as the platform tells it
    answers: str | None = None  # for her own lines: whom she was answering


@lru_cache(maxsize=20_000)
def _read(text: str) -> Reading:
    text = folded(text)
    tokens = _NICK.findall(text)
    terms = frozenset(term for term in terms_of(text) if len(term) > 1)
    return Reading(
        text, frozenset(tokens), tokens[0] if tokens else "", terms, tuple(bool(cue.search(text)) for cue in _CUES)
    )


def read(text: str) -> Reading:
    return _read(text[:LONGEST_TEXT])


@lru_cache(maxsize=4096)
def _name_pattern(name: str) -> re.Pattern[str]:
    before = "" if re.match(f"[{CJK}]", name[0]) else f"(?<!{_WORD_CHARACTER})"
    after = "" if re.match(f"[{CJK}]", name[-1]) else f"(?!{_WORD_CHARACTER})"
    return re.compile(before + re.escape(name) + after)


def is_named(name: str, folded_text: str, others: Mapping[str, str]) -> bool:
    """Her name inside someone else's, as in "iris-bot" or 小鸢尾, is not her name. `name` and `others` are folded."""
    if not name or name not in folded_text:
        return False
    for other in others:
        if name in other and other != name:
            folded_text = _name_pattern(other).sub(" ", folded_text)
    return bool(_name_pattern(name).search(folded_text))


@lru_cache(maxsize=4096)
def is_one_token(name: str) -> bool:
    return bool(_NICK.fullmatch(name))
