"""What a run of the benchmark comes to: its scores, and what a day would cost."""

from collections import Counter
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from statistics import fmean
from typing import Any

from athena.llm.models import ModelCall
from athena.llm.types import Profile, Usage
from athena.upkeep.evaluation.checks import Marks, Played
from athena.upkeep.evaluation.scenes import Script

# A day in one lively group.
TURNS_A_DAY, PASSES_A_DAY = 100, 12
# A scene has a few lines. A chat that has run for a while adds this much history and memory to each call.
FULLER_PROMPT = 2400


@dataclass(frozen=True)
class Take:
    script: Script
    played: Played
    marks: Marks
    calls: list[ModelCall]


def summary(takes: Sequence[Take], replies: Profile, passes: Profile) -> dict[str, Any]:
    calls = [call for take in takes for call in take.calls]
    turns = [take for take in takes if take.script.is_a_turn]
    thoughts = [take for take in takes if not take.script.is_a_turn]
    day = [_spent(turns or thoughts, replies, TURNS_A_DAY), _spent(thoughts or turns, passes, PASSES_A_DAY)]
    return {
        "score": _score(takes),
        "model": replies.model,
        "endpoint": replies.name,
        "played": len(takes),
        "by_kind": _scores_by(takes, lambda script: script.kind),
        "by_language": _scores_by(takes, lambda script: script.language),
        "faults": dict(Counter(fault for take in takes for fault in take.marks.faults)),
        "calls": len(calls),
        "tokens": sum(call.prompt_tokens + call.completion_tokens for call in calls),
        "cost": round(sum(call.cost for call in calls), 6),
        "a_day": {
            "turns": TURNS_A_DAY,
            "consolidations": PASSES_A_DAY,
            "tokens": round(sum(tokens for tokens, _ in day)),
            "cost": round(sum(cost for _, cost in day), 4) if any(replies.prices) else None,
        },
        "scenes": [_scene(take) for take in takes],
    }


def _score(takes: Sequence[Take]) -> float:
    return round(fmean(take.marks.score for take in takes), 3)


def _scores_by(takes: Sequence[Take], key: Callable[[Script], str]) -> dict[str, float]:
    groups = dict.fromkeys(key(take.script) for take in takes)
    return {name: _score([take for take in takes if key(take.script) == name]) for name in groups}


def _spent(takes: Sequence[Take], profile: Profile, times: int) -> tuple[float, float]:
    """Tokens and money. The fuller part of a prompt is priced as if none of it were cached."""
    calls = [call for take in takes for call in take.calls]
    more = sum(max(min(FULLER_PROMPT, profile.prompt_tokens - call.prompt_tokens), 0) for call in calls)
    tokens = more + sum(call.prompt_tokens + call.completion_tokens for call in calls)
    cost = profile.cost_of(Usage(more, 0)) + sum(call.cost for call in calls)
    return tokens * times / len(takes), cost * times / len(takes)


def _scene(take: Take) -> dict[str, Any]:
    script = take.script
    [(speaker, words)] = script.talk[-1].items()
    return {
        "name": script.name,
        "kind": script.kind,
        "language": script.language,
        "held_out": script.held_out,
        "score": take.marks.score,
        "failure": take.marks.failure,
        "faults": take.marks.faults,
        "last_line": f"{speaker}: {words.replace('{her}', take.played.her_name)}",
        "wrote": take.played.said or take.played.kept or [text for _, text in take.played.plan],
        "calls": len(take.calls),
    }
