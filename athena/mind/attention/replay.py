"""A dry run of attention over a log, as if she were each of some speakers in turn."""

from collections.abc import Iterator, Mapping, Sequence

from athena.mind.attention.decision import Decision, decide_for
from athena.mind.attention.features import WINDOW
from athena.mind.attention.lines import Line
from memory.search.terms import folded


def replay(lines: Sequence[Line], personas: Mapping[str, Sequence[str]], dial: str) -> Iterator[dict[str, Decision]]:
    """For each line, a decision for each persona but its own speaker. `personas` gives each one's further names."""
    hers = {her: [folded(name) for name in (her, *aliases)] for her, aliases in personas.items()}
    names = {name: her for her, her_names in hers.items() for name in her_names[1:]}
    for number, line in enumerate(lines):
        listeners = {her: her_names for her, her_names in hers.items() if her != line.speaker}
        yield decide_for(listeners, lines[max(number - WINDOW, 0) : number], line, names, dial)
        names[folded(line.speaker)] = line.speaker
