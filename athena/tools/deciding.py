from typing import Any, Literal

from pydantic import field_validator

from athena.mind.registry import DECIDE, Arguments, Result, Scene, Tool
from athena.safety.rules import Level

_WORDS_FOR_SILENCE = {"silent", "stay_silent", "skip", "ignore", "none"}


class Decision(Arguments):
    action: Literal["silence"] = "silence"
    reason: str | None = None

    @field_validator("action", mode="before")
    @classmethod
    def _accept_near_misses(cls, action: Any) -> Any:
        return "silence" if isinstance(action, str) and action.lower() in _WORDS_FOR_SILENCE else action


def decide(scene: Scene, decision: Decision) -> Result:
    return Result(ends_turn=True)


TOOLS = [Tool(DECIDE, "Choose to say nothing this time.", Decision, decide, level=Level.SAFE, is_read_only=True)]
