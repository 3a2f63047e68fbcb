"""Trying her on a group's log before inviting her: the same attention, with nothing stored and no chat model called."""

from collections.abc import Iterator, Mapping, Sequence

import numpy as np

from athena.llm.embedders import embedder_for
from athena.mind.attention import topics
from athena.mind.attention.decision import DIALS, NEVER, Decision
from athena.mind.attention.interests import IGNORED_FOR
from athena.mind.attention.lines import Line
from athena.mind.attention.replay import replay
from athena.mind.attention.topics import Moment
from memory.audience import audience_in
from memory.models import Interest
from personas.models import Persona
from personas.mood import resting

_BATCH = 64


def dry_run(
    lines: Sequence[Line], names: Mapping[str, Sequence[str]], dial: str, persona: Persona | None
) -> Iterator[dict[str, Decision]]:
    """With a persona, each name also has her aliases, her open interests and her mood at rest."""
    if persona is None:
        yield from replay(lines, names, dial)
        return
    nearest = _nearest_interests(lines, persona) if DIALS[dial].joins_from < NEVER else {}
    attempts: dict[str, list[float]] = {name: [] for name in names}
    aliased = {name: [*aliases, *persona.names] for name, aliases in names.items()}
    for number, decisions in enumerate(replay(lines, aliased, dial)):
        now = lines[number].seconds
        for name, addressed in decisions.items():
            if addressed.wake:
                attempts[name].clear()
            elif number in nearest:
                said = sum(line.speaker == name for line in lines[max(number - 19, 0) : number])
                ignored = sum(now - then < IGNORED_FOR.total_seconds() for then in attempts[name])
                moment = Moment(*nearest[number], 0, resting(persona.traits), persona.traits, said, ignored)
                joined = topics.weigh(moment, dial)
                attempts[name] += [now] * joined.wake
                decisions[name] = Decision(joined.wake, addressed.score, [*addressed.reasons, *joined.reasons])
        yield decisions


def _nearest_interests(lines: Sequence[Line], persona: Persona) -> dict[int, tuple[str, float]]:
    interests = list(audience_in(persona.pk, None).narrow(Interest.objects.all()).values_list("text", flat=True))
    if not (interests and lines):
        return {}
    embed, texts = embedder_for(persona.pk).embed, [f"{line.speaker}: {line.text}" for line in lines]
    liked, common = embed(interests), topics.common_directions(embed(topics.everyday_lines()))
    said = np.concatenate([embed(texts[start : start + _BATCH]) for start in range(0, len(texts), _BATCH)])
    found = (
        topics.nearest_interest(said[max(end - topics.LINES_OF_TALK, 0) : end], liked, common)
        for end in range(1, len(said) + 1)
    )
    return {number: (interests[which], closeness) for number, (which, closeness) in enumerate(found)}
