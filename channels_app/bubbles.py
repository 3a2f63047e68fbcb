"""Cutting a long reply into the messages that a person would have sent."""

import re
from bisect import bisect_right
from collections.abc import Callable
from functools import partial
from itertools import pairwise

from athena.core.text import estimate_tokens

SHORT = 40  # tokens; a paragraph up to this long is never cut
_UNBREAKABLE = re.compile(
    r"```.*?(?:```|\Z)|`[^`\n]+`"  # code
    r"|\[[^\]\n]{0,300}\]\([^)\s]+\)|(?:https?://|www\.)[^\s，。！？；“”「」]+"  # links
    r"|“[^”]{0,600}”|「[^」]{0,600}」|『[^』]{0,600}』|《[^》]{0,200}》|\"[^\"]{0,600}\"|(?<!\w)['‘][^\n]{0,300}?['’](?!\w)"
    r"|（[^）]{0,300}）|\([^)]{0,300}\)|\*\*[^*\n]+\*\*|\*[^*\n]+\*"
    r"|\b(?:Mr|Mrs|Ms|Dr|St|vs|etc|e\.g|i\.e|[A-Z])\.\s"
    r"|(?:(?:^|\n+)[ \t]*(?:[-*•>|]|\d+[.、)])[ \t][^\n]*)+",  # a list, with the line that brings it in
    re.S,
)
_SPACE = re.compile(r"\s+")
_PARAGRAPH_END = re.compile(r"\n\s*\n")
_SENTENCE_END = re.compile(r"(?:[。！？]+|[.!?]+(?=\s))(?![”’」』）)\"'。！？…])\s*|\n\s*")


def split_bubbles(text: str, most: int) -> list[str]:
    """Paragraphs first, then the sentences of long ones. Only white space between bubbles is lost."""
    protected = {at for span in _UNBREAKABLE.finditer(text) for at in range(*span.span())}

    def ends(pattern: re.Pattern[str], start: int, stop: int) -> list[int]:
        return [found.end() for found in pattern.finditer(text, start, stop) if found.start() not in protected]

    def size(start: int, stop: int) -> int:
        return estimate_tokens(text[start:stop])

    cuts, paragraph_start = [0], 0
    target = max(SHORT // 2, size(0, len(text)) // most)
    for paragraph_end in [*ends(_PARAGRAPH_END, 0, len(text)), len(text)]:
        if size(paragraph_start, paragraph_end) > SHORT:
            for cut in ends(_SENTENCE_END, paragraph_start, paragraph_end):
                if size(cuts[-1], cut) >= target and size(cut, paragraph_end) >= 4:
                    cuts.append(cut)
        cuts.append(paragraph_start := paragraph_end)
    while len(cuts) - 1 > most:  # join the two neighbours that make the shortest bubble
        del cuts[min(range(1, len(cuts) - 1), key=lambda at: cuts[at + 1] - cuts[at - 1])]
    return [bubble for start, stop in pairwise(cuts) if (bubble := text[start:stop].strip())]


def cut_to_length(text: str, longest: int, measure: Callable[[str], int]) -> list[str]:
    """For a platform's hard limit: at a sentence's end if one is near it, else at a space, else anywhere."""
    pieces = []
    while measure(text) > longest:
        head = text[:longest]
        fits = max(bisect_right(range(1, len(head) + 1), longest, key=partial(_measure_of_start, head, measure)), 1)
        ends = (
            [found.end() for found in pattern.finditer(text, fits // 2, fits)] for pattern in (_SENTENCE_END, _SPACE)
        )
        cut = next((found[-1] for found in ends if found), fits)
        pieces.append(text[:cut].strip())
        text = text[cut:].lstrip()
    return list(filter(None, [*pieces, text]))


def _measure_of_start(text: str, measure: Callable[[str], int], size: int) -> int:
    return measure(text[:size])
