"""F1 for "directed at her", at the default dial, beside answering only to her name; and the time of one decision.

.venv/bin/python -m benchmarks.attention attention_score.py dev.jsonl.gz
"""

import argparse
import statistics
import time
from pathlib import Path
from typing import Any

from athena.mind.attention.replay import replay
from benchmarks.attention_data import lines_of, load_scorer


def wakes(scorer: Any, logs: list[Any], *, names: str, dial: str) -> list[float]:
    decided = []
    for log in logs:
        walked = [points for _, points in scorer.walk(log)]
        personas = {point.persona: [] for points in walked for point in points}
        for points, decisions in zip(walked, replay(lines_of(log, scorer, names=names), personas, dial), strict=True):
            decided += [float(decisions[point.persona].wake) for point in points]
    return decided


def milliseconds(scorer: Any, log: Any) -> list[float]:
    """As at ingest: one persona, the log's busiest speaker, counting only the messages that reach the trees."""
    lines = lines_of(log, scorer)
    her, times, started = statistics.mode(line.speaker for line in lines), [], time.perf_counter()
    for decisions in replay(lines, {her: []}, "sociable"):
        if her in decisions and "likely" in decisions[her].reasons[0]:
            times.append((time.perf_counter() - started) * 1000)
        started = time.perf_counter()
    return times


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("scorer", type=Path)
    parser.add_argument("logs", type=Path)
    arguments = parser.parse_args()
    scorer = load_scorer(arguments.scorer)
    logs = scorer.load(arguments.logs)
    times = [each for log in logs for each in milliseconds(scorer, log)]
    print(
        f"one decision: median {statistics.median(times):.2f} ms, p99 {statistics.quantiles(times, n=100)[-1]:.2f} ms"
    )
    points = scorer.decision_points(logs)
    for title, dial in (("Athena", "sociable"), ("her name only", "addressed")):
        kept, deleted = (
            scorer.evaluate(points, wakes(scorer, logs, names=way, dial=dial)) for way in ("kept", "deleted")
        )
        figures = {
            "all": kept["directed/all"],
            "name absent": kept["directed/unnamed"],
            "names deleted": deleted["directed/all"],
        }
        print(
            f"{title}:",
            "; ".join(f"{name} F1 {m.f1:.3f} (P {m.precision:.2f}, R {m.recall:.2f})" for name, m in figures.items()),
        )


if __name__ == "__main__":
    main()
