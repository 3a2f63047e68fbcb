"""What a member reads of a card or a forwarded log, worded alike on every platform."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass

from channels_app.platforms.interface import Media

UNREADABLE = "[a message of a kind that cannot be shown]"
DEEPEST, MOST_LINES, LONGEST_LINE, LONGEST_LOG = 3, 50, 300, 3900


@dataclass(frozen=True)
class Line:
    """One message of a forwarded log."""

    name: str
    text: str
    inner: "Sequence[Line]" = ()  # if it is a forwarded log itself


def one_line(text: object, longest: int = LONGEST_LINE) -> str:
    words = " ".join(str(text or "").split())
    return words if len(words) <= longest else f"{words[: longest - 1]}…"


def plain_name(name: object) -> str:
    """As it will stand after an @."""
    return one_line(name, 100).lstrip("@ ")


def titled(kind: str, *titles: object, address: object = "") -> Media:
    """Titles that are empty or repeated are left out."""
    heading = " - ".join(dict.fromkeys(filter(None, map(one_line, titles))))
    return Media(kind, f"{heading} {one_line(address, 1000)}".strip() or "untitled")


def poll(question: str, answers: Iterable[str]) -> Media:
    return Media("poll", f"{one_line(question)} ({' / '.join(map(one_line, answers))})")


def in_words(text: str, media: Iterable[Media]) -> str:
    """For a message inside another, which has no media of its own."""
    named = (": ".join(filter(None, (each.kind, each.note or each.transcript))) for each in media)
    return " ".join(filter(None, [text.strip(), *(f"[{each}]" for each in named)])) or UNREADABLE


def forwarded(lines: Sequence[Line]) -> Media:
    """Each message is one line, so that none can pose as several. The reader is told what was left out."""
    rows = _rows(lines, 0)
    kept, room = list[str](), LONGEST_LOG
    for row in rows[:MOST_LINES]:
        if (room := room - len(row) - 1) < 0:
            break
        kept.append(row)
    more = [f"({len(rows) - len(kept)} more not shown)"] if len(kept) < len(rows) else []
    return Media("forward", "\n".join(kept + more) or "(its messages could not be read)")


def _rows(lines: Sequence[Line], depth: int) -> list[str]:
    rows = []
    for line in lines:
        longest = LONGEST_LINE if depth or len(lines) > 1 else LONGEST_LOG - 100
        rows.append("  " * depth + ": ".join(filter(None, (one_line(line.name, 60), one_line(line.text, longest)))))
        if depth + 1 < DEEPEST:
            rows += _rows(line.inner, depth + 1)
    return rows
