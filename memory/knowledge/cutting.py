"""Cutting a document along its headings. Functions of plain values."""

from collections.abc import Iterable, Iterator
from itertools import pairwise
from typing import NamedTuple

from athena.core.text import is_mostly_cjk
from channels_app.bubbles import cut_to_length

LONGEST, LONGEST_IN_CHINESE = 800, 260  # characters: about 240 tokens
_AT_ONCE = 40_000


class Section(NamedTuple):
    place: tuple[str, ...]  # the headings above it, or its page
    text: str


def sections_of(markdown: str) -> Iterator[Section]:
    from markdown_it import MarkdownIt

    tokens, lines = MarkdownIt("zero").enable(["heading", "lheading", "fence"]).parse(markdown), markdown.split("\n")
    headings = [
        (int(opening.tag[1]), title.content, opening.map)
        for opening, title in pairwise(tokens)
        if opening.type == "heading_open" and opening.map
    ]
    above: dict[int, str] = {}
    start = 0
    for level, title, (first, after) in [*headings, (0, "", [len(lines), 0])]:
        body = "\n".join(lines[start:first]).strip()
        if body or (above and level <= max(above)):  # a heading with nothing under it may say something itself
            yield Section(tuple(above.values()), body)
        above, start = {depth: each for depth, each in above.items() if depth < level} | {level: title}, after


def passages_of(name: str, sections: Iterable[Section]) -> Iterator[str]:
    for place, text in sections:
        source = " > ".join(dict.fromkeys(" ".join(each.split())[:80] for each in (name, *place[-3:]) if each))
        if not text:
            yield f"[{source}]"
        for part in (text[start : start + _AT_ONCE] for start in range(0, len(text), _AT_ONCE)):
            longest = LONGEST_IN_CHINESE if is_mostly_cjk(part) else LONGEST
            yield from (f"[{source}] {piece}" for piece in cut_to_length(part, longest, len))
