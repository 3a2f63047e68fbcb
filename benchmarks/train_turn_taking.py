"""Fit the model for Chinese and small groups, and write athena/mind/attention/turn_taking.json. Needs lightgbm.

    .venv/bin/python -m benchmarks.train_turn_taking attention_score.py train.jsonl.gz

It is fitted on the train part of benchmarks/group_logs, and on small threads cut out of the IRC logs. It prints F1 by
cross-validation over whole logs, which is the figure to tune by.
"""

import argparse
import json
import random
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np

from athena.mind.attention import model
from athena.mind.attention.decision import DIALS, by_rule
from athena.mind.attention.features import WINDOW, View
from athena.mind.attention.lines import Line
from athena.mind.attention.turn_taking import Turns
from benchmarks import group_logs
from benchmarks.attention_data import load_scorer, small_groups
from benchmarks.group_logs import Said
from benchmarks.train_attention import CREDIT, as_complete_tree
from memory.search.terms import folded

DEPTH, TREES, FOLDS = 4, 250, 5
WEIGHTS = {"chat": 0.25, "spoken": 0.5, "irc": 0.06}  # of one row; the written logs are seen four ways
# There are few logs, so the trees are not left to find out which way these point.
RAISES = "follows few small follows_her_answer goes_on_after_her_answer owes_her owes_her_an_answer she_asked"
RAISES += " she_named_them she_spoke_to_all like_hers calls_her you_all you_few crowd drops_the_subject_after_her"
RAISES += " you_after_her"
LOWERS = "distance minutes pause_since_her she_named_another owes_another owes_another_an_answer like_anothers"
LOWERS += " calls_another calls_someone_after_her"


def ways(log: list[Said], earlier: list[Said]) -> Iterator[tuple[list[Line], list[Said], bool]]:
    """What came before, the log, and whether she knows whom she answered, as she does in a live chat."""
    dice = random.Random(log[0].line.text)
    history = [replace(said.line, seconds=said.line.seconds - 86_400) for said in earlier]
    quoting = [
        replace(said, line=replace(said.line, quotes=said.listeners[0]))
        if len(said.listeners) == 1 and dice.random() < 0.2
        else said
        for said in log
    ]
    yield [], log, False
    yield [], group_logs.evenly_timed(log, dice.choice([1, 10, 60])), False
    yield [], log, True
    yield history, quoting, dice.random() < 0.5


def examples(history: list[Line], log: list[Said], knows: bool) -> Iterator[tuple[bool, dict[str, float]]]:
    for number, her in group_logs.points(log):
        before = history + [
            replace(said.line, quotes=None, answers=said.listeners[0])
            if knows and said.line.speaker == her and said.listeners
            else said.line
            for said in log[:number]
        ]
        before, message = before[-WINDOW:], log[number].line
        names = {folded(line.speaker): line.speaker for line in before}
        if not by_rule({her: [folded(her)]}, before, message, names):
            view = View(before, message, names)
            crowd = model.crowd().log_odds(np.array([view.of_the_message() + view.of_the_pair(her)], dtype=float))
            yield her in log[number].listeners, Turns(view).signs(her) | {"crowd": crowd[0] / 3}


def fit(names: list[str], rows: Any, labels: Any, weights: Any) -> Any:
    import lightgbm

    settings = {
        "objective": "binary",
        "max_depth": DEPTH,
        "learning_rate": 0.05,
        "min_sum_hessian_in_leaf": 2,
        "feature_fraction": 0.4,
        "lambda_l2": 5,
        "monotone_constraints": [(name in RAISES.split()) - (name in LOWERS.split()) for name in names],
        "seed": 0,
        "deterministic": True,
        "verbose": -1,
    }
    return lightgbm.train(settings, lightgbm.Dataset(rows, labels, weight=weights), TREES)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("scorer", type=Path)
    parser.add_argument("logs", type=Path)
    arguments = parser.parse_args()
    scorer, found = load_scorer(arguments.scorer), []
    for kind in group_logs.KINDS:
        logs = group_logs.load("train", kind)
        for number, log in enumerate(logs):
            found += [(kind, number, *each) for way in ways(log, logs[number - 1]) for each in examples(*way)]
    threads = [thread for log in scorer.load(arguments.logs)[::2] for thread in small_groups(log, scorer)]
    found += [("irc", number, *each) for number, log in enumerate(threads) for each in examples([], log, False)]
    names = [name for name in found[0][3] if name != "always"]
    kinds, numbers, labels = (np.array([each[column] for each in found]) for column in range(3))
    rows = np.array([[each[3][name] for name in names] for each in found], dtype=float)
    weights, scores = np.array([WEIGHTS[kind] for kind in kinds]), np.zeros(len(found))
    for aside in (numbers % FOLDS == fold for fold in range(FOLDS)):
        scores[aside] = fit(names, rows[~aside], labels[~aside], weights[~aside]).predict(rows[aside])
    for kind in WEIGHTS:
        right, wakes = labels[kinds == kind], scores[kinds == kind] >= DIALS["sociable"].directed_from
        print(f"{kind}: F1 {2 * (right & wakes).sum() / (right.sum() + wakes.sum()):.3f} on {len(right)} guesses")

    fitted = fit(names, rows, labels, weights).dump_model()["tree_info"]
    credit = f"{CREDIT} Also fitted on benchmarks/group_logs, which are model-written and model-labelled."
    stored = {
        "credit": credit,
        "features": names,
        "trees": [as_complete_tree(t["tree_structure"], DEPTH) for t in fitted],
    }
    model.TURN_TAKING_FILE.write_text(json.dumps(stored, separators=(",", ":")) + "\n")


if __name__ == "__main__":
    main()
