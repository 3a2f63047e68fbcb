"""Boosted trees, evaluated with numpy. benchmarks/train_attention.py fits model.json."""

import json
from functools import cache
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from athena.mind.attention.features import NAMES

MODEL_FILE = Path(__file__).with_name("model.json")


class Trees:
    """Each tree is complete: node n's children are 2n+1 and 2n+2, and the leaves follow the last split."""

    def __init__(self, stored: dict[str, Any]) -> None:
        if stored["features"] != NAMES:
            raise ValueError("model.json was fitted on other features. Run benchmarks/train_attention.py.")
        self.features, self.limits, self.leaves = (
            np.array([tree[part] for tree in stored["trees"]]) for part in range(3)
        )
        self.depth = int(np.log2(self.leaves.shape[1]))

    def chances(self, rows: NDArray[np.float64]) -> NDArray[np.float64]:
        trees, each_row = np.arange(len(self.leaves)), np.arange(len(rows))[:, None]
        nodes = np.zeros((len(rows), len(trees)), dtype=np.intp)
        for _ in range(self.depth):
            nodes = 2 * nodes + 1 + (rows[each_row, self.features[trees, nodes]] > self.limits[trees, nodes])
        total = self.leaves[trees, nodes - self.limits.shape[1]].sum(axis=1)
        return np.asarray(1 / (1 + np.exp(-total)))


@cache
def shipped() -> Trees:
    return Trees(json.loads(MODEL_FILE.read_text()))
