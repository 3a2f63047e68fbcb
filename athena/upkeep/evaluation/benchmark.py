"""One run of the benchmark, from the first scene to the report."""

import secrets
import time
from collections.abc import Callable, Sequence
from dataclasses import replace
from typing import Any

from athena.core.phrases import phrase
from athena.llm import routing
from athena.llm.models import ModelCall, Task, Trial
from athena.llm.types import ModelNotReady, Profile
from athena.mind.models import Step
from athena.upkeep.evaluation import cast_list, checks, report, scene_player, scratch
from athena.upkeep.evaluation.report import Take
from athena.upkeep.evaluation.scenes import Script
from channels_app.keys import Key
from personas.errors import AthenaError
from personas.models import Persona

PLATFORM = "evaluation"
UNANSWERED_IN_A_ROW = 3
Progress = Callable[[str], None]


def evaluate(
    persona: Persona, scripts: Sequence[Script], *, endpoint: str | None, progress: Progress, waiting: Progress
) -> dict[str, Any]:
    """It enters the scratch tables for good, so it needs a process of its own.

    `waiting` hears how far the local model has got.
    """
    cast, takes = cast_list.read(persona, endpoint), list[Take]()
    with scratch.entered():
        for number, script in enumerate(scripts, 1):
            scratch.empty()
            player = cast_list.put_on_stage(cast, script.language)
            replies = _ready_profile(persona, waiting)
            progress(phrase("Scene {} of {}: {}", number, len(scripts), script.name))
            takes.append(_take(script, player))
            _check_that_it_answers(takes)
        return report.summary(takes, replies, routing.profiles_for(Task.CONSOLIDATION, persona.pk)[0])


def _ready_profile(persona: Persona, progress: Progress) -> Profile:
    told = ""
    while True:
        try:
            routing.profiles_for(Task.CONSOLIDATION, persona.pk)
            return routing.profiles_for(Task.REPLY, persona.pk)[0]
        except ModelNotReady as waiting:
            if told != str(waiting):
                progress(told := str(waiting))
            time.sleep(0.5)


def _take(script: Script, player: Persona) -> Take:
    key = Key(PLATFORM, secrets.token_hex(4))
    its_calls = ModelCall.objects.filter(persona=player.pk, channel=str(key))
    if script.kind == "morning":  # its call names no chat, so it is found through its step
        its_calls = ModelCall.objects.filter(pk__in=Step.objects.values("call"))
    try:
        played = scene_player.play(script, player, key)
    finally:
        its_calls.update(task=Trial.EVALUATION)
    calls = list(its_calls)
    played = replace(played, calls=sum(call.state == ModelCall.State.DONE for call in calls))
    return Take(script, played, checks.mark(script, played), calls)


def _check_that_it_answers(takes: Sequence[Take]) -> None:
    """A spent budget, a wrong key or an outage says nothing of how the model plays, so there is no score."""
    is_silent = not any(take.played.calls for take in takes[-UNANSWERED_IN_A_ROW:])
    if is_silent or not takes[-1].calls:
        raise AthenaError(phrase("The evaluation stopped at scene {}. {}", len(takes), takes[-1].played.error))
