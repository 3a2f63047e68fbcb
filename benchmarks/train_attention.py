"""Fit attention's crowd model, and write it to athena/mind/attention/model.json. Needs `pip install lightgbm`.

    .venv/bin/python -m benchmarks.train_attention attention_score.py train.jsonl.gz

Each log is seen three ways, so that one model serves channels where people use names and where they do not. Every
tenth log is kept aside, to stop the training and to show F1 by threshold. Run train_turn_taking afterwards.
"""

import argparse
import json
import random
import sys
from multiprocessing import Pool
from pathlib import Path
from typing import Any

import numpy as np

from athena.mind.attention.features import NAMES, WINDOW, View
from athena.mind.attention.model import CROWD_FILE, Trees, chances
from benchmarks.attention_data import lines_of, load_scorer
from memory.search.terms import folded

DEPTH, MOST_TREES = 6, 400
WAYS = {"kept": 1.0, "deleted": 0.6, "hers": 0.2}  # and how much each counts
KEPT_OF_THE_REST = 0.3  # most decision points are easy negatives
CREDIT = (
    "Fitted on the IRC Disentanglement corpus: Kummerfeld et al., A Large-Scale Corpus for Conversation "
    "Disentanglement, ACL 2019 (jkkummerfeld/irc-disentanglement, CC BY 4.0)."
)


def rows_of(log: Any) -> Any:
    """Columns: the way, the label, the weight, then the features."""
    scorer, dice, rows = sys.modules["attention_score"], random.Random(log.id), []
    for way, (name, weight) in enumerate(WAYS.items()):
        lines, names = lines_of(log, scorer, names=name), {}
        for number, (message, points) in enumerate(scorer.walk(log)):
            # A message that names her never reaches the model.
            points = [each for each in points if not (each.named and name == "kept")]
            points = [each for each in points if each.directed or dice.random() < KEPT_OF_THE_REST]
            if points:
                view = View(lines[max(number - WINDOW, 0) : number], lines[number], names)
                shared = view.of_the_message()
                for point in (each for each in points if each.persona in view.places):
                    counts = weight if point.directed else weight / KEPT_OF_THE_REST
                    rows.append([way, point.directed, counts, *shared, *view.of_the_pair(point.persona)])
            names[folded(message.speaker)] = message.speaker
    return np.array(rows, dtype=np.float32).reshape(-1, 3 + len(NAMES))


def as_complete_tree(root: dict[str, Any], depth: int = DEPTH) -> list[list[float]]:
    """A leaf above the last level is repeated below it."""
    level, features, limits = [root], [], []
    for _ in range(depth):
        features += [node.get("split_feature", 0) for node in level]
        limits += [round(node.get("threshold", 0), 4) for node in level]
        level = [node.get(side, node) for node in level for side in ("left_child", "right_child")]
    return [features, limits, [round(node["leaf_value"], 3) for node in level]]


def main() -> None:
    import lightgbm

    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("scorer", type=Path)
    parser.add_argument("logs", type=Path)
    arguments = parser.parse_args()
    logs = load_scorer(arguments.scorer).load(arguments.logs)
    with Pool(initializer=load_scorer, initargs=[arguments.scorer]) as pool:
        tables = pool.map(rows_of, logs, chunksize=1)
    fitted, aside = (
        np.concatenate([t for n, t in enumerate(tables) if (n % 10 == 0) == held]) for held in (False, True)
    )
    data = [lightgbm.Dataset(table[:, 3:], table[:, 1], weight=table[:, 2]) for table in (fitted, aside)]
    settings = {
        "objective": "binary",
        "max_depth": DEPTH,
        "num_leaves": 48,
        "learning_rate": 0.07,
        "min_data_in_leaf": 80,
    }
    settings |= {
        "feature_fraction": 0.5,
        "lambda_l2": 20,
        "max_bin": 63,
        "seed": 0,
        "deterministic": True,
        "verbose": -1,
    }
    booster = lightgbm.train(settings, data[0], MOST_TREES, data[1:], callbacks=[lightgbm.early_stopping(30)])
    trees = [as_complete_tree(tree["tree_structure"]) for tree in booster.dump_model()["tree_info"]]
    stored = {"credit": CREDIT, "features": NAMES, "trees": trees}
    CROWD_FILE.write_text(json.dumps(stored, separators=(",", ":")) + "\n")

    for way, name in enumerate(WAYS):
        rows = aside[aside[:, 0] == way].astype(float)
        scores, is_directed = chances(Trees(stored).log_odds(rows[:, 3:])), rows[:, 1] * rows[:, 2]
        f1 = {
            bar: 2 * is_directed[scores >= bar].sum() / (rows[scores >= bar, 2].sum() + is_directed.sum())
            for bar in (0.2, 0.25, 0.3, 0.35, 0.4, 0.5)
        }
        print(
            f"names {name}, F1 where she is not named:", ", ".join(f"{score:.3f} at {bar}" for bar, score in f1.items())
        )


if __name__ == "__main__":
    main()
