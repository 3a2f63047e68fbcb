"""F1 for "directed at her" in Chinese and in small groups, beside two baselines, from speaker, time and text alone.

    .venv/bin/python -m benchmarks.attention_in_groups [attention_score.py dev.jsonl.gz]

It scores the test part of benchmarks/group_logs and, if they are given, small threads cut out of IRC logs.
"""

import argparse
from pathlib import Path

import numpy as np

from athena.mind.attention.replay import replay
from benchmarks import group_logs
from benchmarks.attention_data import load_scorer, small_groups
from benchmarks.group_logs import Said

POLICIES = ("Athena", "whatever follows her line", "always")


def measure(logs: list[list[Said]]) -> dict[str, tuple[float, float, float]]:
    """F1, precision and recall for each policy."""
    rows = []
    for log in logs:
        lines = [said.line for said in log]
        decided = list(replay(lines, {line.speaker: () for line in lines}, "sociable"))
        rows += [
            (her in log[at].listeners, decided[at][her].wake, lines[at - 1].speaker == her, True)
            for at, her in group_logs.points(log)
        ]
    right, *wakes = np.array(rows).T
    return {
        policy: (2 * (hits := (right & wake).sum()) / (right.sum() + wake.sum()), hits / wake.sum(), hits / right.sum())
        for policy, wake in zip(POLICIES, wakes, strict=True)
    }


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("scorer", type=Path, nargs="?")
    parser.add_argument("logs", type=Path, nargs="?")
    arguments = parser.parse_args()
    sets = {kind: group_logs.load("test", kind) for kind in group_logs.KINDS}
    for seconds in (1, 60):
        sets[f"spoken, {seconds} s apart"] = [group_logs.evenly_timed(log, seconds) for log in sets["spoken"]]
    if arguments.logs:
        scorer = load_scorer(arguments.scorer)
        sets["IRC threads"] = [each for log in scorer.load(arguments.logs) for each in small_groups(log, scorer)]
    for title, logs in sets.items():
        print(f"{title}: {len(logs)} logs, {sum(1 for log in logs for _ in group_logs.points(log))} decisions")
        for policy, figures in measure(logs).items():
            print("  {}: F1 {:.3f} (P {:.2f}, R {:.2f})".format(policy, *figures))


if __name__ == "__main__":
    main()
