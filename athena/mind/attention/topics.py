"""Joining in on a topic: functions of plain values."""

from dataclasses import dataclass
from functools import cache
from pathlib import Path

import numpy as np

from athena.core.phrases import phrase
from athena.llm.embedders import Vectors
from athena.mind.attention.decision import DIALS, Decision
from personas.mood import Mood, Traits

LINES_OF_TALK = 3
_COMMON_DIRECTIONS = 8
_UNRELATED, _SQUARELY_ON_TOPIC = 0.25, 0.5  # cosines, once what all talk shares is taken out


@dataclass(frozen=True)
class Moment:
    interest: str
    closeness: float  # of the talk to that interest, as a cosine
    bond: int  # with the speaker, 0 to 10
    mood: Mood
    traits: Traits
    her_recent_messages: int  # among the last twenty
    ignored_attempts: int  # lately, here


@cache
def everyday_lines() -> list[str]:
    return Path(__file__).with_name("everyday.txt").read_text(encoding="utf-8").splitlines()


def common_directions(everyday: Vectors) -> Vectors:
    """Raw cosines mostly tell that two texts are short and in one language. These directions are removed first."""
    return np.asarray(np.linalg.svd(everyday, full_matrices=False)[2][:_COMMON_DIRECTIONS])


def nearest_interest(talk: Vectors, interests: Vectors, common: Vectors) -> tuple[int, float]:
    def particular(vectors: Vectors) -> Vectors:
        rest = vectors - vectors @ common.T @ common
        return np.asarray(rest / np.maximum(np.linalg.norm(rest, axis=1, keepdims=True), 1e-6))

    each_line = particular(talk) @ particular(interests).T
    # The latest line must be on the topic itself. Those before it can only add a little.
    closeness = each_line[-1] + 0.3 * np.maximum(each_line[:-1] - _UNRELATED, 0).sum(axis=0)
    return int(closeness.argmax()), float(closeness.max())


def weigh(moment: Moment, dial: str) -> Decision:
    reach = _UNRELATED - 0.03 * moment.traits.openness
    interest = min((moment.closeness - reach) / (_SQUARELY_ON_TOPIC - _UNRELATED), 1)
    if interest <= 0:
        return Decision(False, 0, [phrase("the talk is not near any of her interests")])
    pulls = {
        phrase("the talk is near her interest “{}”", moment.interest[:60]): interest,
        phrase("she is close to the speaker"): 0.02 * moment.bond,
        phrase("her mood"): 0.15 * moment.mood.valence + 0.2 * (moment.mood.arousal - 0.5),
        phrase("her extraversion"): 0.15 * moment.traits.extraversion,
        phrase("she has spoken lately"): -0.1 * moment.her_recent_messages,
        phrase("her last attempt led nowhere"): -0.5 * moment.ignored_attempts,
    }
    urge, needed = sum(pulls.values()), DIALS[dial].joins_from
    reasons = [phrase("{} ({:+.2f})", reason, pull) for reason, pull in pulls.items() if abs(pull) >= 0.005]
    return Decision(
        urge >= needed, urge, [*reasons, phrase("her urge to join in is {:.2f}; she does from {:.2f}", urge, needed)]
    )
