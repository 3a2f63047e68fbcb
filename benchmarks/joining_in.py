"""How often she speaks unasked at each dial, and whether closeness to an interest tells when real people join in.

    .venv/bin/python -m benchmarks.joining_in attention_score.py dev.jsonl.gz

She is placed in real IRC logs with a neutral temperament and no bond with anyone. The logs cannot answer her, so each
rate is given twice: if nobody ever takes her up, and if somebody always does.
"""

import argparse
from collections import defaultdict
from pathlib import Path
from typing import Any

import numpy as np

from athena.mind.attention.decision import DIALS
from athena.mind.attention.lines import Line
from athena.mind.attention.replay import replay
from benchmarks.attention_data import lines_of, load_scorer
from benchmarks.workbench import workbench

INTERESTS = {
    "far from the talk": [
        "cooking, snacks and where to eat",
        "films, series and video games",
        "cats, dogs and other pets",
    ],
    "one of its subjects": ["wifi, wireless cards and network drivers"],
    "its main subjects": [
        "Ubuntu and Linux, installing and upgrading",
        "packages, apt and repositories",
        "disks, partitions, grub and booting",
    ],
}
BANDS = (0.15, 0.25, 0.35, 0.5)


def closeness_along(said: Any, liked: Any, common: Any) -> list[float]:
    from athena.mind.attention.topics import LINES_OF_TALK, nearest_interest

    return [
        nearest_interest(said[max(at + 1 - LINES_OF_TALK, 0) : at + 1], liked, common)[1] for at in range(len(said))
    ]


def joins(lines: list[Line], closeness: list[float], dial: str, *, is_ignored: bool, has_brakes: bool = True) -> int:
    from athena.mind.attention.interests import IGNORED_FOR
    from athena.mind.attention.topics import Moment, weigh
    from personas.mood import Traits, resting

    spoke: list[int] = []
    for at, near in enumerate(closeness):
        lately = sum(at - then < 20 for then in spoke[-20:])
        tried = sum(lines[at].seconds - lines[then].seconds < IGNORED_FOR.total_seconds() for then in spoke[-20:])
        moment = Moment("", near, 0, resting(Traits()), Traits(), lately * has_brakes, tried * is_ignored)
        spoke += [at] * weigh(moment, dial).wake
    return len(spoke)


def peoples_joining(scorer: Any, log: Any, said: Any, common: Any) -> list[tuple[float, bool]]:
    """For lines not meant for someone: how close to their own earlier lines, and whether they answered."""
    from athena.mind.attention.topics import LINES_OF_TALK, nearest_interest

    found, places = [], defaultdict(list)
    for at, (message, points) in enumerate(scorer.walk(log)):
        for point in (each for each in points if not each.directed):
            if earlier := [place for place in places[point.persona] if place <= at - 20][-10:]:
                talk, interest = said[at + 1 - LINES_OF_TALK : at + 1], said[earlier].mean(axis=0, keepdims=True)
                found.append((nearest_interest(talk, interest, common)[1], point.answered))
        places[message.speaker].append(at)
    return found


def wrong_guesses(scorer: Any, logs: list[Any], dial: str) -> float:
    """Of 100 lines that are not for her while she is in the talk, how many wake her."""
    wakes = []
    for log in logs:
        walked = [points for _, points in scorer.walk(log)]
        personas = {point.persona: () for points in walked for point in points}
        for points, decisions in zip(walked, replay(lines_of(log, scorer), personas, dial), strict=True):
            wakes += [decisions[point.persona].wake for point in points if not point.directed]
    return 100 * float(np.mean(wakes))


def report(scorer: Any, logs: list[Any]) -> None:
    from athena.llm import local_embedder
    from athena.llm.embedders import Embedder
    from athena.mind.attention.topics import common_directions, everyday_lines

    local_embedder.install(print)
    embed, talks = Embedder(None, None).embed, [lines_of(log, scorer) for log in logs]
    common = common_directions(embed(everyday_lines()))
    said = [embed([f"{line.speaker}: {line.text}" for line in lines]) for lines in talks]
    count, hours = sum(map(len, talks)), sum(lines[-1].seconds - lines[0].seconds for lines in talks) / 3600
    print(f"{count} lines in {hours:.0f} hours. Times that she joins in, per 1,000 lines:")
    for title, interests in INTERESTS.items():
        near = [closeness_along(each, embed(interests), common) for each in said]
        for dial in DIALS:
            ignored, taken_up, unbraked = (
                1000
                / count
                * sum(
                    joins(*each, dial, is_ignored=is_ignored, has_brakes=has_brakes)
                    for each in zip(talks, near, strict=True)
                )
                for is_ignored, has_brakes in ((True, True), (False, True), (False, False))
            )
            print(f"  {title}, {dial}: {ignored:.1f} ignored, {taken_up:.1f} taken up, {unbraked:.1f} with no brakes")
    for dial in DIALS:
        print(f"{dial}: {wrong_guesses(scorer, logs, dial):.1f} of 100 lines for others wake her")
    pairs = [pair for log, each in zip(logs, said, strict=True) for pair in peoples_joining(scorer, log, each, common)]
    closeness, answered = np.array(pairs).T
    for band, start in enumerate((-1, *BANDS)):
        within = answered[np.digitize(closeness, BANDS) == band]
        print(f"closeness from {start}: people answered {within.mean():.1%} of {len(within)} lines")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("scorer", type=Path)
    parser.add_argument("logs", type=Path)
    arguments = parser.parse_args()
    scorer = load_scorer(arguments.scorer)
    with workbench(None):
        report(scorer, scorer.load(arguments.logs))


if __name__ == "__main__":
    main()
