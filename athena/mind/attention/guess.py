"""The chance that a message is for her, when no rule settles it.

The crowd model knows large English channels. In Chinese, and among few people, its answer is only one sign for the
turn-taking model. Last comes what has been learned from this group.
"""

import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass

import numpy as np

from athena.mind.attention import model
from athena.mind.attention.features import NAMES, WINDOW, View
from athena.mind.attention.lines import Line, read
from athena.mind.attention.turn_taking import Turns

FEW_PEOPLE = 5


@dataclass(frozen=True)
class Guess:
    log_odds: float
    features: dict[str, float]  # the crowd model's
    signs: dict[str, float]  # of turn-taking, if they were needed
    is_adjusted: bool

    @property
    def chance(self) -> float:
        return 0.5 + math.tanh(self.log_odds / 2) / 2


def is_an_english_crowd(before: Sequence[Line], message: Line) -> bool:
    """Any language but Chinese counts as English. One Chinese line does not make a Chinese chat."""
    is_chinese = sum(read(line.text).is_chinese for line in (*before[-8:], message)) >= 2
    return not is_chinese and len({line.speaker for line in before[-WINDOW:]}) > FEW_PEOPLE


def guesses(view: View, present: Sequence[str], learned: Mapping[str, float]) -> list[Guess]:
    """Each of `present` must have a line in the view. `learned` gives a weight for each sign."""
    shared = view.of_the_message()
    rows = np.array([shared + view.of_the_pair(her) for her in present], dtype=float)
    odds: list[float] = model.crowd().log_odds(rows).tolist()
    takes_turns = not is_an_english_crowd(view.lines[:0:-1], view.lines[0])
    signs: list[dict[str, float]] = [{} for _ in present]
    if takes_turns or learned:
        turns = Turns(view)
        signs = [turns.signs(her) | {"crowd": crowd / 3} for her, crowd in zip(present, odds, strict=True)]
    if takes_turns:
        trees = model.turn_taking()
        odds = trees.log_odds(np.array([[each[name] for name in trees.names] for each in signs], dtype=float)).tolist()
    return [
        Guess(
            shipped + math.fsum(weight * each.get(name, 0) for name, weight in learned.items()),
            dict(zip(NAMES, row, strict=True)),
            each,
            bool(learned),
        )
        for shipped, row, each in zip(odds, rows.tolist(), signs, strict=True)
    ]
