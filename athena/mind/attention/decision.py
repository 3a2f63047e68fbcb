"""Is this message for her? A function of plain values, with no model call and no random number."""

import math
import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass

from athena.core.phrases import phrase
from athena.mind.attention.features import WINDOW, View
from athena.mind.attention.guess import Guess, guesses, is_an_english_crowd
from athena.mind.attention.lines import Line, read
from athena.mind.attention.names import is_named, nicknames
from memory.search.terms import folded

PRESENT_SECONDS = 30 * 60  # the model has only seen people who spoke this recently
_TYPED_OUT = re.compile(r"\s*[!-/:-Z\\-~][ -/:-Z\\-~]*")  # ASCII, with no digit and no [face]
_OPENING_AT = re.compile(r"\s*@(\w\S*)")
# Whoever likes may answer these, so they are a matter of joining in.
_ASKS_THE_ROOM = re.compile(r"(?!.*[你您](?!们))((你们|大家|群里)有?谁|有谁|有没有人|有人.*[吗没不么]\W*$)")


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
    personas: Mapping[str, Sequence[str]],
    before: Sequence[Line],
    message: Line,
    names: Mapping[str, str],
    dial: str,
    learned: Mapping[str, float] | None = None,
) -> dict[str, Decision]:
    """`personas` gives the folded names of each speaker who is to be her; `names` the speaker for each folded name.

    `learned` gives the weights of this group's own fit.
    """
    ruled = by_rule(personas, before, message, names)
    if not (rest := [her for her in personas if her not in ruled]):
        return ruled
    needed = DIALS[dial].directed_from
    bar = (
        phrase("her dial needs a mention, a quote or her name")
        if needed == NEVER
        else phrase("she wakes from {:.0%}", needed)
    )
    for her, guess in zip(rest, guesses(View(before, message, names), rest, learned or {}), strict=True):
        reasons = [phrase("{:.0%} likely to be meant for her; {}", guess.chance, bar), *_signs(guess)]
        ruled[her] = Decision(guess.chance >= needed, round(guess.chance, 4), reasons)
    return ruled


def by_rule(
    personas: Mapping[str, Sequence[str]], before: Sequence[Line], message: Line, names: Mapping[str, str]
) -> dict[str, Decision]:
    """The decisions that need no guess."""
    text, decisions = folded(message.text), {}
    last_spoke = {line.speaker: line.seconds for line in before[-WINDOW:]}
    others = [*names, *map(folded, message.mentions)]
    given, handle = nicknames(before[-WINDOW:]), _OPENING_AT.match(text)
    for her, her_names in personas.items():
        if message.quotes == her:
            decisions[her] = Decision(True, 1.0, [phrase("it quotes her")])
        elif any(is_named(name, text, others) for name in her_names):
            decisions[her] = Decision(True, 1.0, [phrase("her name was used")])
        elif any(names.get(name, her) == her and is_named(name, text, others) for name in given.get(her, ())):
            decisions[her] = Decision(True, 1.0, [phrase("it uses a nickname that she was given here")])
        elif message.seconds - last_spoke.get(her, -math.inf) > PRESENT_SECONDS:
            decisions[her] = Decision(False, 0.0, [phrase("not addressed to her, and she has not been in this talk")])
        elif _is_filler(before, message):
            decisions[her] = Decision(False, 0.0, [phrase("it is only laughter or filler")])
        elif handle and not any(handle[1] in name for name in her_names):
            decisions[her] = Decision(False, 0.0, [phrase("it is addressed to someone else")])
        elif _ASKS_THE_ROOM.match(read(message.text).simplified):
            decisions[her] = Decision(False, 0.0, [phrase("it seems to be for everyone")])
    return decisions


def _is_filler(before: Sequence[Line], message: Line) -> bool:
    """In the logs of English crowds, people took half of all "lol" and ":)" for replies, so there the model decides."""
    reading = read(message.text)
    return reading.is_filler and not (_TYPED_OUT.fullmatch(reading.text) and is_an_english_crowd(before, message))


def _signs(guess: Guess) -> list[str]:
    """The things that weigh most with the model, in words."""
    row, turn = guess.features, guess.signs
    signs = {
        phrase("it is addressed to someone else"): row["names_another"] or turn.get("calls_another"),
        phrase("it seems to be for everyone"): row["to_everyone"],
        phrase("it opens with something like her name"): row["almost_her_name"] or turn.get("calls_her"),
        phrase("she spoke last"): row["since_her"] == 1,
        phrase("she was last talking to this person"): row["since_she_addressed_speaker"]
        < row["since_she_addressed_another"],
        phrase("this person was last talking to her"): row["since_speaker_addressed_her"]
        < row["since_speaker_addressed_another"],
        phrase("she had just asked a question"): turn.get("she_asked"),
        phrase("only a few people are talking"): turn.get("few", 0) >= 1,
        phrase("it shares words with what she said"): row["like_her_recent"] > 0.3,
        phrase("the talk has moved {:.0f} messages on since she spoke", row["since_her"]): row["since_her"] > 8,
        phrase("the chance is adjusted to this group"): guess.is_adjusted,
    }
    return [sign for sign, is_there in signs.items() if is_there]
