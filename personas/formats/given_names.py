"""Finding a persona's name in her soul, for folders that state none."""

import re

from athena.core.text import CJK

_WORD = r"[A-ZÀ-ÖØ-Þ][\w'’-]*"
_LATIN_NAME = rf"((?:(?:Dr|Mr|Mrs|Ms|St)\. )?{_WORD}(?: (?:(?:de|van|von|al|da|di) )?{_WORD}){{0,3}})"
_CJK_NAME = rf"\s*[「“\"『]?([{CJK}·・A-Za-z0-9]{{1,10}}(?: {_WORD})?)[」”\"』]?\s*(?=[。，,.！!；;：:（(—~～]|$)"
_STATED = re.compile(
    rf"(?i:\bmy name is|\bcall me|\bi am called|\bi['’]m called) {_LATIN_NAME}|(?:我叫做?|我的名字[是叫]){_CJK_NAME}",
    re.M,
)
_IMPLIED = re.compile(rf"\bI(?: am|['’]m) {_LATIN_NAME}|我是{_CJK_NAME}", re.M)
_HANDLE = re.compile(r"\b(?:I am|I['’]m|[Mm]y name is) ([\w|^-]{2,32})[.!]?\s*$", re.M)  # a nickname in lower case
_DESCRIPTION = re.compile(r"^(谁|一[个名位只种]|那[种个]|这[种个]|个|不|你|他|她|A |An |The |AI$|OK$|Not\b)|的|['’]s\b")
_NEGATED = re.compile(r"(?i)(don['’]t|not|never|nobody|no one)\s*$")
_TITLE = re.compile(r"^# +(.{1,40}?)\s*$", re.M)
_GENERIC_TITLE = re.compile(r"(?i)存在|灵魂|我|身份|soul|exist|being|who|identity|persona|about|^me$")


def find_name(soul: str) -> str:
    """The first name that she gives herself, else a title that is no stock heading, else nothing."""
    plain = re.sub(r"[*`]|\b_+|_+\b", "", soul)
    matches = sorted([*_STATED.finditer(plain), *_IMPLIED.finditer(plain)], key=lambda match: match.start())
    for match in matches:
        name = match[1] or match[2]
        if not _DESCRIPTION.search(name) and not _NEGATED.search(plain[max(match.start() - 10, 0) : match.start()]):
            return name
    if handle := _HANDLE.search("\n".join([line for line in soul.splitlines() if line.strip()][:2])):
        return handle[1]
    title = _TITLE.search(plain)
    return title[1] if title and not _GENERIC_TITLE.search(title[1]) else ""
