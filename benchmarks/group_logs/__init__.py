"""Group logs that a language model wrote and labelled. No person has checked them.

`train-*.txt` are fitted on. `test-*.txt` are only ever scored. `*-chat` is typed talk, `*-spoken` is talk in a room.

    = a:阿凯 b:柚子 c:小满     a new log, and a letter for each speaker
    ab 晚上吃啥                a says this to b
    bac 火锅                   b says this to a and c
    c* 走吧                    c says this to all who are in the talk
    a 好困                     a says this to nobody in particular
    +25                        25 minutes pass
"""

import random
from collections.abc import Iterator
from dataclasses import dataclass, replace
from pathlib import Path

from athena.mind.attention.lines import Line

KINDS = ("chat", "spoken")


@dataclass(frozen=True)
class Said:
    line: Line
    listeners: tuple[str, ...]


def load(part: str, kind: str) -> list[list[Said]]:
    text = Path(__file__).with_name(f"{part}-{kind}.txt").read_text(encoding="utf-8")
    return [list(_parse(log)) for log in text.strip().split("\n\n")]


def _parse(log: str) -> Iterator[Said]:
    cast, *rows = log.splitlines()
    names, seconds, dice = dict(each.split(":") for each in cast.split()[1:]), 0.0, random.Random(cast)
    for row in rows:
        if row.startswith("+"):
            seconds += 60 * int(row)
            continue
        (speaker, *letters), text = row.split(" ", 1)
        listeners = [letter for letter in names if letter != speaker] if letters == ["*"] else letters
        seconds += dice.uniform(3, 30)
        yield Said(Line(names[speaker], seconds, text), tuple(names[letter] for letter in listeners))


def evenly_timed(log: list[Said], seconds: float) -> list[Said]:
    return [replace(said, line=replace(said.line, seconds=at * seconds)) for at, said in enumerate(log)]


def points(log: list[Said]) -> Iterator[tuple[int, str]]:
    """Each line's number, with each other person who has spoken before it."""
    spoken: dict[str, None] = {}
    for number, said in enumerate(log):
        yield from ((number, her) for her in spoken if her != said.line.speaker)
        spoken[said.line.speaker] = None
