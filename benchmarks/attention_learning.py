"""Does a fit to one group's quotes and @s help on the lines that have neither?

    .venv/bin/python -m benchmarks.attention_learning attention_score.py dev.jsonl.gz

Each IRC log is a group, and each of its busiest speakers is her in turn. In the log's first part a line that opens with
a nickname counts as an @. The fit is then scored on the rest, where she is not named, against people's reply links.
"""

import argparse
from collections import Counter
from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np

from athena.mind.attention.decision import decide_for
from athena.mind.attention.features import WINDOW
from athena.mind.attention.learning import Heard, examples, try_a_fit
from athena.mind.attention.lines import Line
from benchmarks.attention_data import lines_of, load_scorer
from memory.search.terms import folded

BUSIEST = 8  # towards the end of the first part


def as_heard(line: Line, her: str, names: dict[str, str], scorer: Any) -> Heard:
    first = scorer.NICK.match(line.text)
    if not first or (whom := names.get(folded(first[0]))) is None or line.speaker == her:
        return Heard(line, folded(line.speaker))
    text = f"@{whom} {line.text[first.end() :].lstrip(' :,;>')}"
    return Heard(replace(line, text=text, mentions=() if whom == her else (whom,)), folded(line.speaker), whom == her)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("scorer", type=Path)
    parser.add_argument("logs", type=Path)
    arguments = parser.parse_args()
    scorer, trials, rows = load_scorer(arguments.scorer), [], []
    for log in scorer.load(arguments.logs):
        lines, walked = lines_of(log, scorer), [points for _, points in scorer.walk(log)]
        names = {folded(line.speaker): line.speaker for line in lines}
        split = next((at for at, points in enumerate(walked) if points), 0)
        for her, _ in Counter(line.speaker for line in lines[max(split - WINDOW, 0) : split]).most_common(BUSIEST):
            talk = [as_heard(line, her, names, scorer) for line in lines[:split]]
            trials.append(trial := try_a_fit(list(examples(talk, her, [folded(her)])), {}))
            for at, points in enumerate(walked if trial.is_better else []):
                for point in (each for each in points if each.persona == her and not each.named):
                    asked = ({her: [folded(her)]}, lines[max(at - WINDOW, 0) : at], lines[at], names, "sociable")
                    wakes = [decide_for(*asked, weights)[her].wake for weights in ({}, trial.weights)]
                    rows.append((point.directed, *wakes))
    tried, used = sum(each.new_score is not None for each in trials), sum(each.is_better for each in trials)
    print(f"{len(trials)} personas, {tried} with enough labels, {used} fits used, {len(rows)} later decisions")
    right, *policies = np.array(rows, dtype=bool).reshape(-1, 3).T
    for title, wakes in zip(("shipped", "fitted"), policies, strict=True):
        f1 = 2 * (right & wakes).sum() / max(right.sum() + wakes.sum(), 1)
        print(f"{title}: F1 {f1:.3f}, {wakes.sum()} wakes for {right.sum()} lines that were for her")


if __name__ == "__main__":
    main()
