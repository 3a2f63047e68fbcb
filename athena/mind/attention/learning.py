"""Fitting attention to one group from its own messages: functions of plain values.

A quote or an @ says whom a line is for, so the line without it is an example. People quote and @ her more or less
readily than they do each other, and that says nothing of the lines that have neither. So those examples get a level of
their own, which is fitted and then left out, and unlabelled lines hold the fit near the shipped model.
"""

import re
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace

import numpy as np
from numpy.typing import NDArray

from athena.mind.attention.decision import DIALS, by_rule
from athena.mind.attention.features import WINDOW, View
from athena.mind.attention.guess import guesses
from athena.mind.attention.lines import Line
from athena.mind.attention.model import chances

FEWEST_LABELS = 40
FEWEST_OF_EACH = 3  # among the later labels, for her and not
LATER_SHARE = 0.3
_MARKED, _UNLABELLED = 4.0, 0.5  # how much an example counts, against a quote or an @
_PENALTY = 3.0
_STANDARD_ERRORS = 1.65
_AT = re.compile(r"@\S+ ?")
Numbers = NDArray[np.float64]


@dataclass(frozen=True)
class Heard:
    line: Line
    name: str  # its speaker's, folded
    mentions_her: bool = False
    mark: bool | None = None  # the operator's word on whether it was for her


@dataclass(frozen=True)
class Example:
    signs: dict[str, float]
    shipped: float  # the shipped model's log odds
    is_for_her: bool | None
    is_marked: bool


@dataclass(frozen=True)
class Trial:
    weights: dict[str, float]  # to use from now on; none leaves the shipped model alone
    labels: int
    later_labels: int = 0
    old_score: float | None = None  # F1 on the later labels
    new_score: float | None = None
    is_better: bool = False


def examples(talk: Sequence[Heard], her: str, her_names: Sequence[str]) -> Iterator[Example]:
    """Only lines that would need a guess: no fit can change what a rule decides."""
    lines = [each.line for each in talk]
    for number, heard in enumerate(talk):
        start = max(number - WINDOW, 0)
        if heard.line.speaker == her:
            continue
        names = {each.name: each.line.speaker for each in talk[start : number + 1] if each.line.speaker != her}
        names |= dict.fromkeys(her_names, her)
        before, bare = lines[start:number], _without_its_label(heard, her_names)
        if not by_rule({her: her_names}, before, bare, names):
            [guess] = guesses(View(before, bare, names), [her], {"always": 0})  # any weight has the signs worked out
            yield Example(guess.signs, guess.log_odds, _label(heard, her), heard.mark is not None)


def _label(heard: Heard, her: str) -> bool | None:
    line = heard.line
    if heard.mark is not None:
        return heard.mark
    if heard.mentions_her or line.quotes == her:
        return True
    return False if line.mentions or line.quotes not in (None, line.speaker) else None


def _without_its_label(heard: Heard, her_names: Sequence[str]) -> Line:
    text = heard.line.text
    if heard.mentions_her or heard.line.mentions:
        for name in sorted([*heard.line.mentions, *her_names], key=len, reverse=True):  # a name may hold spaces
            text = re.sub(rf"@{re.escape(name)}(\s|$)", "", text, flags=re.I)
        text = _AT.sub("", text)
    return replace(heard.line, text=text.strip(), quotes=None, mentions=())


def try_a_fit(found: Sequence[Example], in_use: Mapping[str, float]) -> Trial:
    """Fit on the earlier examples, and keep whichever does best on the later ones."""
    labelled = [number for number, each in enumerate(found) if each.is_for_her is not None]
    split = labelled[int(len(labelled) * (1 - LATER_SHARE))] if labelled else 0
    later = [each for each in found[split:] if each.is_for_her is not None]
    hers = sum(bool(each.is_for_her) for each in later)
    if len(labelled) < FEWEST_LABELS or min(hers, len(later) - hers) < FEWEST_OF_EACH:
        return Trial(dict(in_use), len(labelled))
    earlier, new = found[:split], _fit(found[:split])
    # An earlier fit has to go on beating the shipped model too.
    old_score, old_losses, old = max(
        ((*_judge(weights, earlier, later), weights) for weights in ({}, dict(in_use))), key=lambda each: each[0]
    )
    new_score, new_losses = _judge(new, earlier, later)
    # On a few dozen labels F1 often rises by luck, so the loss must fall too, by more than its own noise.
    gains = old_losses - new_losses
    is_better = new_score > old_score and bool(gains.mean() > _STANDARD_ERRORS * gains.std() / np.sqrt(len(gains)))
    return Trial(new if is_better else old, len(labelled), len(later), old_score, new_score, is_better)


def _fit(found: Sequence[Example]) -> dict[str, float]:
    names, shipped = list(found[0].signs), _log_odds({}, found)
    rows = np.array([[*each.signs.values(), _is_free(each)] for each in found], dtype=float)
    labels = np.array([each.is_for_her for each in found], dtype=float)  # None becomes NaN
    targets = np.where(np.isnan(labels), chances(shipped), labels)
    counts = np.array([_UNLABELLED if each.is_for_her is None else _MARKED if each.is_marked else 1 for each in found])
    weights = _logistic(rows, targets, counts, shipped, np.array([_PENALTY] * len(names) + [0.1]))
    return {name: round(weight, 3) for name, weight in zip(names, weights[:-1].tolist(), strict=True)}


def _judge(weights: Mapping[str, float], earlier: Sequence[Example], later: Sequence[Example]) -> tuple[float, Numbers]:
    """F1, and the log loss of each later example."""
    free = [each for each in earlier if _is_free(each)]
    ones, labels = np.ones(len(free)), np.array([each.is_for_her for each in free], dtype=float)
    [level] = _logistic(ones[:, None], labels, ones, _log_odds(weights, free), np.array([0.1]))
    odds = _log_odds(weights, later) + level * np.array([_is_free(each) for each in later])
    right, wakes = np.array([each.is_for_her for each in later]), chances(odds) >= DIALS["sociable"].directed_from
    losses = np.logaddexp(0, np.where(right, -odds, odds))
    return float(2 * (right & wakes).sum() / (right.sum() + wakes.sum())), losses


def _is_free(example: Example) -> bool:
    return example.is_for_her is not None and not example.is_marked


def _log_odds(weights: Mapping[str, float], found: Sequence[Example]) -> Numbers:
    return np.array(
        [each.shipped + sum(weight * each.signs.get(name, 0) for name, weight in weights.items()) for each in found]
    )


def _logistic(rows: Numbers, targets: Numbers, counts: Numbers, start: Numbers, penalties: Numbers) -> Numbers:
    """Penalised logistic regression on top of the log odds in `start`, by Newton's method."""
    weights = np.zeros(len(penalties))
    for _ in range(30):
        chance = chances(start + rows @ weights)
        slope = rows.T @ (counts * (chance - targets)) + penalties * weights
        step = np.linalg.solve((rows.T * counts * chance * (1 - chance)) @ rows + np.diag(penalties), slope)
        weights -= step / max(np.abs(rows @ step).max(initial=0), 1)  # a full step can overshoot when far off
    return weights
