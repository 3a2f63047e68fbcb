"""The learned ranker. benchmarks/train_ranker.py fits ranker.json."""

import json
from functools import cache
from pathlib import Path

import numpy as np

from memory.search.features import Column

WEIGHTS_FILE = Path(__file__).with_name("ranker.json")
Weights = dict[str, dict[str, float]]


def situations(*, is_dialogue: bool, has_vectors: bool) -> list[str]:
    """The shared weights always apply; each situation adds its own corrections to them."""
    return ["shared", "dialogue" if is_dialogue else "question", "with_vectors" if has_vectors else "keywords_only"]


def score(features: dict[str, Column], active: list[str], weights: Weights | None = None) -> Column:
    weights = weights or shipped_weights()
    combined = [sum(weights[situation][name] for situation in active) for name in features]
    return np.asarray(np.array(combined) @ np.array(list(features.values())))


@cache
def shipped_weights() -> Weights:
    return dict(json.loads(WEIGHTS_FILE.read_text())["weights"])
