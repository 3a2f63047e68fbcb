"""The benchmark's scenes, as they are written in scenes.LANGUAGE.yaml."""

from collections import Counter
from functools import cache
from pathlib import Path
from typing import Literal

import yaml
from pydantic import BaseModel, ConfigDict

LANGUAGES = ("en", "zh")
HER = "her"  # as a speaker
Kind = Literal[
    "answer", "silence", "reminder", "recall", "confidence", "held_call", "refusal", "consolidation", "diary",
    "morning", "noting", "following_up", "learning",
]  # fmt: skip
Part = Literal["all", "tuning", "held-out"]
Talk = list[dict[str, str]]  # each is one speaker and their words, in which {her} is her name


class _Written(BaseModel):
    model_config = ConfigDict(extra="forbid", frozen=True)


class ExpectedTime(_Written):
    in_minutes: int = 0
    day: str = ""  # "tomorrow", or the name of the next such weekday
    at: str = ""


class Script(_Written):
    """One scene: what has happened, and what she must then do. Patterns are regular expressions, in any case."""

    name: str
    language: str
    kind: Kind
    held_out: bool = False  # prompts are never tuned on these

    chat: Literal["private", "group"] = "group"
    role: Literal["guest", "owner"] = "guest"  # of the last speaker
    talk: Talk
    in_the_group: Talk = []  # said some days ago, for a scene in a private chat
    facts: list[tuple[str, str, str]] = []
    files: list[str] = []

    says: str = ""
    never_says: str = ""
    when: ExpectedTime | None = None  # of the reminder, or of what she must date
    tool: str = ""
    arguments: dict[str, str] = {}
    note: str = ""  # of the follow-up that wakes her
    keeps: list[str] = []  # in the reminder's note, or in her memories

    @property
    def is_a_turn(self) -> bool:
        return self.kind not in ("consolidation", "diary", "noting", "learning")


@cache
def every_script() -> list[Script]:
    return [
        Script(**written, language=language)
        for language in LANGUAGES
        for written in yaml.safe_load(Path(__file__).with_name(f"scenes.{language}.yaml").read_bytes())
    ]


def chosen(part: Part = "all", count: int | None = None) -> list[Script]:
    """A few scenes cover as many kinds as they can, in both languages by turns."""
    scripts = [each for each in every_script() if part == "all" or each.held_out == (part == "held-out")]
    kinds, met = list(dict.fromkeys(each.kind for each in scripts)), Counter[tuple[str, str]]()

    def place(script: Script) -> tuple[int, int, int]:
        met[script.kind, script.language] += 1
        kind = kinds.index(script.kind)
        return met[script.kind, script.language], (kind + LANGUAGES.index(script.language)) % len(LANGUAGES), kind

    # Played with like beside like, so that a model's cached prefix lasts.
    return sorted(sorted(scripts, key=place)[:count], key=lambda each: (each.language, not each.is_a_turn, each.chat))
