"""Evidence recall@10 through the product, on PostgreSQL, beside plain BM25 and plain cosine.

    .venv/bin/python -m benchmarks.recall LOCOMO.jsonl MEMORYBANK.jsonl MADIAL.jsonl

Five folds: each question is ranked with one set of weights, fitted on all sets together without its conversation.
With --shipped the shipped weights are used instead, which is right for data that they were not fitted on.
"""

import argparse
from collections import defaultdict
from dataclasses import replace
from pathlib import Path
from statistics import mean
from typing import Any

import numpy as np

from benchmarks.recall_data import FOLDS, Question, load_questions
from benchmarks.train_ranker import fit, make_examples
from benchmarks.workbench import workbench


def share(question: Question, message_ids: list[Any]) -> float:
    return len(question.evidence.intersection(message_ids)) / len(question.evidence)


def measure(question: Question, weights: Any) -> dict[str, float]:
    from memory.recall import recall
    from memory.search import ranker
    from memory.search.request import find_candidates

    def top(found: Any, scores: Any) -> float:
        return share(question, [found.pool.candidates[at].message_id for at in np.argsort(-scores)[:10]])

    found, unembedded = (find_candidates(question.search, by_meaning=each) for each in (True, False))
    in_chat = (question if found.query.is_dialogue else question.in_a_running_chat()).search
    in_chat = replace(in_chat, limits=replace(in_chat.limits, wanted=16))
    return {
        "Athena": share(question, [hit.item.pk for hit in recall(question.search, weights=weights)]),
        "no embedder": top(unembedded, ranker.score(unembedded.features, unembedded.situations, weights)),
        "BM25 alone": top(found, found.features["words"]),
        "cosine alone": top(found, found.features["meaning_whole"]),
        "handed to a turn": share(
            question, [hit.item.pk for hit in recall(in_chat, relevant_only=True, weights=weights)]
        ),
    }


def silence_on_small_talk(questions: list[Question]) -> float:
    """The share of greetings and off-topic questions (model-written) for which a turn is handed nothing."""
    from memory.recall import recall

    lines = Path(__file__).with_name("small_talk.txt").read_text(encoding="utf-8").splitlines()
    searches = {question.search.persona.pk: question.search for question in questions}.values()
    return mean(not recall(replace(search, text=line), relevant_only=True) for search in searches for line in lines)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("files", nargs="+", type=Path)
    parser.add_argument("--home", type=Path, help="Keep the imported data here between runs.")
    parser.add_argument("--shipped", action="store_true")
    arguments = parser.parse_args()
    with workbench(arguments.home):
        questions = load_questions(arguments.files)
        examples = [] if arguments.shipped else make_examples(questions)
        results = defaultdict(list)
        for fold in range(FOLDS):
            weights = None if arguments.shipped else fit([each for each in examples if each.question.fold != fold])
            for question in (each for each in questions if each.fold == fold):
                results[question.dataset].append(measure(question, weights))
        for dataset, rows in results.items():
            figures = ", ".join(f"{name} {mean(row[name] for row in rows):.3f}" for name in rows[0])
            print(f"{dataset} ({len(rows)} questions): {figures}")
        print(f"nothing handed over for small talk: {silence_on_small_talk(questions):.3f}")


if __name__ == "__main__":
    main()
