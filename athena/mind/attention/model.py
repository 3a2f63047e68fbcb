"""Boosted trees, evaluated with numpy. benchmarks/train_attention.py and train_turn_taking.py fit them."""

import json
from functools import cache
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from athena.mind.attention.features import NAMES

CROWD_FILE = Path(__file__).with_name("model.json")
TURN_TAKING_FILE = Path(__file__).with_name("turn_taking.json")


class Trees:
    """Each tree is complete: node n's children are 2n+1 and 2n+2, and the leaves follow the last split."""

    def __init__(self, stored: dict[str, Any]) -> None:
        self.names: list[str] = stored["features"]
        self.features, self.limits, self.leaves = (
            np.array([tree[part] for tree in stored["trees"]]) for part in range(3)
        )
        self.depth = int(np.log2(self.leaves.shape[1]))

    def log_odds(self, rows: NDArray[np.float64]) -> NDArray[np.float64]:
        # `take` from flat arrays is several times faster than indexing by row and column.
        (trees, splits), row_starts = self.limits.shape, np.arange(len(rows))[:, None] * rows.shape[1]
        roots, nodes = np.arange(trees) * splits, np.zeros((len(rows), trees), dtype=np.intp)
        for _ in range(self.depth):
            at = roots + nodes
            nodes = 2 * nodes + 1 + (rows.take(row_starts + self.features.take(at)) > self.limits.take(at))
        return np.asarray(self.leaves.take(np.arange(trees) * (splits + 1) + nodes - splits).sum(axis=1))


def chances(log_odds: NDArray[np.float64]) -> NDArray[np.float64]:
    return np.asarray(1 / (1 + np.exp(-log_odds)))


@cache
def crowd() -> Trees:
    trees = Trees(json.loads(CROWD_FILE.read_text()))
    if trees.names != NAMES:
        raise ValueError("model.json was fitted on other features. Run benchmarks/train_attention.py.")
    return trees


@cache
def turn_taking() -> Trees:
    return Trees(json.loads(TURN_TAKING_FILE.read_text()))
