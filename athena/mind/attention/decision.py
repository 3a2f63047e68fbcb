"""Is this message for her? A function of plain values, with no model call and no random number."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

import numpy as np

from athena.core.phrases import phrase
from athena.mind.attention import model
from athena.mind.attention.features import NAMES, WINDOW, View
from athena.mind.attention.lines import Line, is_named
from memory.search.terms import folded

PRESENT_SECONDS = 30 * 60  # the model has only seen people who spoke this recently


@dataclass(frozen=True)
class Dial:
    directed_from: float  # the chance that it is for her at which she wakes
    joins_from: float  # the urge at which she joins in on a topic


NEVER = 2.0
DIALS = {
    "addressed": Dial(NEVER, NEVER),
    "attentive": Dial(0.33, NEVER),
    "sociable": Dial(0.33, 0.7),
    "chatty": Dial(0.2, 0.35),
}


@dataclass(frozen=True)
class Decision:
    wake: bool
    score: float
    reasons: list[str]


def decide_for(
    personas: Mapping[str, Sequence[str]], before: Sequence[Line], message: Line, names: Mapping[str, str], dial: str
) -> dict[str, Decision]:
    """`personas` gives the folded names of each speaker who is to be her; `names` the speaker for each folded name."""
    text, decisions, present = folded(message.text), {}, []
    last_spoke = {line.speaker: line.seconds for line in before[-WINDOW:]}
    for her, her_names in personas.items():
        if message.quotes == her:
            decisions[her] = Decision(True, 1.0, [phrase("it quotes her")])
        elif any(is_named(name, text, names) for name in her_names):
            decisions[her] = Decision(True, 1.0, [phrase("her name was used")])
        elif message.seconds - last_spoke.get(her, -np.inf) > PRESENT_SECONDS:
            decisions[her] = Decision(False, 0.0, [phrase("not addressed to her, and she has not been in this talk")])
        else:
            present.append(her)
    if present:
        view = View(before, message, names)
        shared = view.of_the_message()
        rows = np.array([shared + view.of_the_pair(her) for her in present], dtype=float)
        for her, row, chance in zip(present, rows.tolist(), model.shipped().chances(rows).tolist(), strict=True):
            needed = DIALS[dial].directed_from
            bar = (
                phrase("her dial needs a mention, a quote or her name")
                if needed == NEVER
                else phrase("she wakes from {:.0%}", needed)
            )
            reasons = [
                phrase("{:.0%} likely to be meant for her; {}", chance, bar),
                *_signs(dict(zip(NAMES, row, strict=True))),
            ]
            decisions[her] = Decision(chance >= needed, round(chance, 4), reasons)
    return decisions


def _signs(row: dict[str, float]) -> list[str]:
    """The things that weigh most with the model, in words."""
    signs = {
        phrase("it is addressed to someone else"): row["names_another"],
        phrase("it seems to be for everyone"): row["to_everyone"],
        phrase("it opens with something like her name"): row["almost_her_name"],
        phrase("she spoke last"): row["since_her"] == 1,
        phrase("she was last talking to this person"): row["since_she_addressed_speaker"]
        < row["since_she_addressed_another"],
        phrase("this person was last talking to her"): row["since_speaker_addressed_her"]
        < row["since_speaker_addressed_another"],
        phrase("it shares words with what she said"): row["like_her_recent"] > 0.3,
        phrase("the talk has moved {:.0f} messages on since she spoke", row["since_her"]): row["since_her"] > 8,
    }
    return [sign for sign, is_there in signs.items() if is_there]
