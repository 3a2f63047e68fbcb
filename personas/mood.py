"""Mood as plain values. docs/agency.md says which numbers come from research and which are our choice."""

import math
from dataclasses import dataclass, fields
from datetime import timedelta

from athena.core.phrases import phrase

HALF_LIFE = timedelta(hours=2)
GAIN = 0.35  # how far one feeling pulls her mood towards itself
MOVING = 0.6
ONE_CHATS_PULL = 0.5  # how far one chat can move her mood within SWAY_LASTS, with all its turns together
SWAY_LASTS = timedelta(hours=6)
STRONG_HALF_LIFE = timedelta(hours=3)
STRONG_LASTS = 3 * STRONG_HALF_LIFE


def _within(value: float, low: float, high: float) -> float:
    return min(max(value, low), high)


@dataclass(frozen=True)
class Traits:
    """The Big Five, each from -1 to 1, where 0 is an average person."""

    openness: float = 0
    conscientiousness: float = 0
    extraversion: float = 0
    agreeableness: float = 0
    neuroticism: float = 0


TRAITS = [trait.name for trait in fields(Traits)]


@dataclass(frozen=True)
class Mood:
    valence: float  # -1 to 1
    arousal: float  # 0 to 1

    @classmethod
    def bounded(cls, valence: float, arousal: float) -> "Mood":
        return cls(_within(valence, -1, 1), _within(arousal, 0, 1))

    def towards(self, other: "Mood", share: float) -> "Mood":
        return Mood.bounded(
            self.valence + (other.valence - self.valence) * share, self.arousal + (other.arousal - self.arousal) * share
        )


def resting(traits: Traits) -> Mood:
    """Mehrabian's (1996) equations, with arousal moved from -1..1 to 0..1."""
    stability = -traits.neuroticism
    valence = 0.21 * traits.extraversion + 0.59 * traits.agreeableness + 0.19 * stability
    arousal = 0.15 * traits.openness + 0.30 * traits.agreeableness - 0.57 * stability
    return Mood.bounded(valence, (arousal + 1) / 2)


def drifted(mood: Mood, traits: Traits, elapsed: timedelta) -> Mood:
    """An exponential return to rest. Neuroticism makes a feeling last longer."""
    half_lives = max(elapsed / HALF_LIFE, 0) / 2**traits.neuroticism
    return mood.towards(resting(traits), 1 - 0.5**half_lives)


def after_feeling(mood: Mood, felt: Mood, traits: Traits, *, was_a_duty: bool) -> Mood:
    """Neuroticism makes every feeling pull harder; conscientiousness, those that come of a timer or of using tools."""
    pull = GAIN * (1 + 0.5 * traits.neuroticism) * (1 + 0.5 * traits.conscientiousness * was_a_duty)
    return mood.towards(felt, pull)


def within_a_chats_reach(before: Mood, after: Mood, *, moved: tuple[float, float]) -> Mood:
    """Her mood is the same in every chat, so none may hold it down or drive it to an extreme.

    `moved` is how far this chat has moved her valence and her arousal of late.
    """

    def held(old: float, new: float, so_far: float, low: float, high: float) -> float:
        step = _within(new - old, min(-ONE_CHATS_PULL - so_far, 0), max(ONE_CHATS_PULL - so_far, 0))
        return _within(old + step, min(low, old), max(high, old))

    return Mood(
        held(before.valence, after.valence, moved[0], -0.5, 0.5),
        held(before.arousal, after.arousal, moved[1], 0.15, 0.85),
    )


def short_of_extremes(mood: Mood) -> Mood:
    return Mood(_within(mood.valence, -0.5, 0.5), _within(mood.arousal, 0.15, 0.85))


def is_moving(felt: Mood) -> bool:
    """Strong either way, and more so if it stirred her."""
    return abs(felt.valence) * (0.5 + felt.arousal) >= MOVING


def is_strong(felt: Mood, before: Mood) -> bool:
    """Such a feeling shows at once, where another only nudges her mood."""
    return abs(felt.valence) >= 0.7 or (abs(felt.valence) >= 0.35 and abs(felt.valence - before.valence) >= 0.3)


def strength_after(elapsed: timedelta) -> float:
    """How much of her mood a strong feeling still makes up."""
    return float(0.5 ** max(elapsed / STRONG_HALF_LIFE, 0))


def tone_of(mood: Mood) -> str:
    if mood.valence <= -0.18:
        return "tense" if mood.arousal >= 2 / 3 else "low"
    return "bright" if mood.valence > 0.55 and mood.arousal >= 1 / 3 else ""


def in_words(mood: Mood) -> str:
    rows = [
        [phrase("miserable and drained"), phrase("unhappy"), phrase("upset and on edge")],
        [phrase("low and weary"), phrase("a little down"), phrase("uneasy and restless")],
        [phrase("calm and quiet"), phrase("steady"), phrase("alert")],
        [phrase("content and at ease"), phrase("in good spirits"), phrase("lively")],
        [phrase("deeply content"), phrase("happy"), phrase("elated")],
    ]
    row = sum(mood.valence > edge for edge in (-0.55, -0.18, 0.18, 0.55))
    return rows[row][min(math.floor(mood.arousal * 3), 2)]
