"""How things stand, for the `status` command and the console."""

from datetime import timedelta
from typing import Any

from django.utils import timezone

from athena.mind.models import Stimulus, Turn
from athena.safety import confirmations, policy
from memory.models import Cursor
from memory.search import vectors
from personas.errors import InvalidFile
from personas.llm import routing, usage
from personas.llm.models import Task
from personas.models import Persona


def safety_problem() -> str:
    try:
        return policy.in_force().problem
    except InvalidFile as error:
        return str(error)


def persona_status(persona: Persona) -> dict[str, Any]:
    state, detail = routing.describe(Task.REPLY, persona.pk)
    today = persona.turns.filter(started_at__gt=timezone.now() - timedelta(days=1))
    troubled = today.filter(state__in=[Turn.State.FAILED, Turn.State.UNKNOWN])
    return {
        "slug": persona.slug,
        "name": persona.name,
        "model": {"state": state, "detail": detail},
        "waiting_stimuli": Stimulus.objects.filter(persona=persona, turn=None).count(),
        "waiting_confirmations": confirmations.waiting().filter(persona=persona).count(),
        "turns_in_last_day": today.count(),
        "failed_turns_in_last_day": troubled.count(),
        "last_failure": troubled.values_list("error", flat=True).first(),
        "vectors": vectors.progress(persona.pk),
        "memory_trouble": Cursor.objects.filter(channel__persona=persona, failures__gt=0)
        .values_list("note", flat=True)
        .first(),
        "tokens_today": usage.tokens_today(persona.pk),
    }
