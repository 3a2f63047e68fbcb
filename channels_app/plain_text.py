"""Markdown as plain text, for chats that would show its marks. Faces such as (*^_^*) and sums stay as they are."""

import re
from functools import cache
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from markdown_it import MarkdownIt

_MAY_BE_MARKED = re.compile(r"[*`#|]|\]\(|<\w+:|^(?:~~~|---)", re.M)
_FENCE = re.compile(r"\s*(?:```|~~~)[\w+#.-]*\s*")
# A line across, or the one under a table's head.
_RULE = re.compile(r"\s*(?:([-*_])\1{2,}|\|?(?:\s*:?-+:?\s*\|)+(?:\s*:?-+:?\s*)?)\s*")
_HEADING = re.compile(r"^ {0,3}#{1,6} +")
_BULLET = re.compile(r"^(\s*)\* +(?=\S)")
# CommonMark misses bold beside Chinese punctuation, and takes a *gesture* for emphasis, so stars are our own work.
_BOLD = re.compile(r"(?<![*0-9A-Za-z/])(\*\*\*?)(?=[^\s*/])([^*]+?)(?<=[^\s/])\1(?![*0-9])")
_STRESS = re.compile(r"(?<=[\w,] )\*(\w(?:[\w' -]*\w)?)\*(?![\w*])")


def as_plain_text(text: str) -> str:
    if not _MAY_BE_MARKED.search(text):
        return text
    lines, in_code = [], False
    for line in text.split("\n"):
        if _FENCE.fullmatch(line):
            in_code = not in_code
        elif in_code:
            lines.append(line)
        elif not _RULE.fullmatch(line):
            lines.append(_inline(_BULLET.sub(r"\1- ", _HEADING.sub("", line))))
    return "\n".join(lines).strip() or text


def _inline(line: str) -> str:
    """A link keeps its address, and code keeps every character."""
    code: list[str] = []
    plain, label_starts, address = "", 0, ""
    for token in _parser().parseInline(line)[0].children or ():
        if token.type == "link_open":
            label_starts, address = len(plain), str(token.attrs["href"])
        elif token.type == "link_close":
            plain += "" if plain[label_starts:] == address else f" ({address})"
        elif token.type == "image":
            plain += f"{token.content} ({token.attrs['src']})".lstrip()
        elif token.type == "code_inline" and re.search(r"\w", token.content):
            code.append(token.content)
            plain += "\0"  # which the parser lets through from no text
        else:
            plain += f"`{token.content}`" if token.type == "code_inline" else token.content
    return re.sub("\0", lambda _: code.pop(0), _STRESS.sub(r"\1", _BOLD.sub(r"\2", plain)))


@cache
def _parser() -> "MarkdownIt":
    from markdown_it import MarkdownIt

    parser = MarkdownIt("zero").enable(["backticks", "link", "image", "autolink"])
    parser.normalizeLink = parser.normalizeLinkText = str  # type: ignore[assignment, method-assign]
    return parser
