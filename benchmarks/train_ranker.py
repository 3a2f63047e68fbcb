"""Fit the recall ranker, and write it to memory/search/ranker.json.

    .venv/bin/python -m benchmarks.train_ranker LOCOMO.jsonl MEMORYBANK.jsonl MADIAL.jsonl

Each line of a file is {id, messages: [{id, speaker, time, text}], questions: [{question, evidence: [ids]}]}.
"""

import argparse
import json
from collections import Counter
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np

from benchmarks.recall_data import Question, load_questions
from benchmarks.workbench import workbench

SITUATIONS = ["shared", "question", "dialogue", "with_vectors", "keywords_only"]
SHARED_PENALTY, SITUATION_PENALTY = 0.002, 0.004
CREDIT = (
    "Fitted on parts of LoCoMo (Maharana et al. 2024, CC BY-NC 4.0), MemoryBank (zhongwanjun/MemoryBank-SiliconFriend, "
    "MIT; its evidence is model-labelled) and MADial-Bench (hejunqing/MADial-Bench, MIT)."
)


@dataclass(frozen=True)
class Example:
    question: Question
    names: list[str]
    features: Any  # candidates by features
    is_evidence: Any
    situations: list[str]
    weight: float


def make_examples(questions: list[Question]) -> list[Example]:
    """Each question three ways: as asked, with no embedder, and at the end of a running chat."""
    from memory.search.request import find_candidates

    sizes, examples = Counter(question.dataset for question in questions), []
    for question in questions:
        plain = find_candidates(question.search)
        if plain is None:
            continue
        ways = [(plain, 1.0), (find_candidates(question.search, by_meaning=False), 0.3)]
        if not plain.query.is_dialogue:
            ways.append((find_candidates(question.in_a_running_chat().search), 0.3))
        for found, weight in ways:
            if found:
                is_evidence = np.array([each.message_id in question.evidence for each in found.pool.candidates])
                features = np.array(list(found.features.values())).T
                share = weight / sizes[question.dataset] ** 0.5  # so that the largest set does not drown the others
                examples.append(Example(question, list(found.features), features, is_evidence, found.situations, share))
    return examples


def fit(examples: list[Example]) -> dict[str, dict[str, float]]:
    """Newton's method on the softmax loss of the evidence among each question's candidates."""
    usable = [example for example in examples if example.is_evidence.any()]
    names, total = usable[0].names, sum(example.weight for example in usable)
    penalty = np.repeat([SHARED_PENALTY] + [SITUATION_PENALTY] * (len(SITUATIONS) - 1), len(names))

    def measure(flat: Any) -> tuple[float, Any, Any]:
        loss, slope, curve = float(penalty @ flat**2) / 2, penalty * flat, np.diag(penalty)
        for situations in {tuple(example.situations) for example in usable}:
            active = np.array([name in situations for name in SITUATIONS], dtype=float)
            weights = active @ flat.reshape(len(SITUATIONS), -1)
            part_slope, part_curve = np.zeros(len(names)), np.zeros((len(names), len(names)))
            for example in (each for each in usable if tuple(each.situations) == situations):
                scores, share = example.features @ weights, example.weight / total
                chances = np.exp(scores - np.logaddexp.reduce(scores))
                expected = chances @ example.features
                loss += share * (np.logaddexp.reduce(scores) - scores[example.is_evidence].mean())
                part_slope += share * (expected - example.features[example.is_evidence].mean(axis=0))
                part_curve += share * ((example.features.T * chances) @ example.features - np.outer(expected, expected))
            slope, curve = slope + np.kron(active, part_slope), curve + np.kron(np.outer(active, active), part_curve)
        return loss, slope, curve

    flat, step, best = np.zeros(len(penalty)), np.zeros(len(penalty)), np.inf
    for _ in range(30):
        loss, slope, curve = measure(flat - step)
        if loss > best:
            step /= 2
            continue
        flat, gain, best = flat - step, best - loss, loss
        if gain < 1e-5:
            break
        step = np.linalg.solve(curve, slope)
    rows = flat.reshape(len(SITUATIONS), -1).round(4).tolist()
    return {situation: dict(zip(names, row, strict=True)) for situation, row in zip(SITUATIONS, rows, strict=True)}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("files", nargs="+", type=Path)
    parser.add_argument("--home", type=Path, help="Keep the imported data here between runs.")
    arguments = parser.parse_args()
    with workbench(arguments.home):
        from memory.search.ranker import WEIGHTS_FILE

        weights = fit(make_examples(load_questions(arguments.files)))
        WEIGHTS_FILE.write_text(json.dumps({"credit": CREDIT, "weights": weights}, indent=1) + "\n")


if __name__ == "__main__":
    main()
