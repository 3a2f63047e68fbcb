"""A lore.md that is too long for every prompt, as entries."""

import re
from functools import lru_cache

from athena.core.text import estimate_tokens
from personas.lore.entries import BookEntry

LONGEST_WHOLE, LONGEST_SECTION = 3000, 450


@lru_cache(maxsize=16)
def split(lore: str) -> tuple[str, tuple[BookEntry, ...]]:
    """What is always in her prompt, and the rest. Of a long one, that is its opening."""
    if estimate_tokens(lore) <= LONGEST_WHOLE:
        return lore.strip(), ()
    entries: list[BookEntry] = []
    for section in re.split(r"^(?=#{1,6} )", lore, flags=re.M):
        heading, _, body = section.partition("\n") if section.startswith("#") else ("", "", section)
        title = heading.strip("# *")[:200]
        keys = tuple(
            key
            for each in re.split(r"[,，、/:：()（）]", title)
            if len(key := re.sub(r"^(?i:the |an? )|^[\d. ]+", "", each.strip())) > 1
        )
        for piece in _pieces(body):
            content = f"{heading}\n{piece}".strip()
            entries.append(BookEntry(content, title, keys, order=len(entries), is_whole_words=True, is_section=True))
    return (entries[0].content, tuple(entries[1:])) if entries else ("", ())


def _pieces(body: str) -> list[str]:
    pieces, size = [""], 0
    for sentence in re.findall(r"[^\n。！？.!?]{0,400}[\n。！？.!?]*", body, re.S):
        if (size := size + estimate_tokens(sentence)) > LONGEST_SECTION:
            pieces.append("")
            size = estimate_tokens(sentence)
        pieces[-1] += sentence
    return [each.strip() for each in pieces if each.strip()]
