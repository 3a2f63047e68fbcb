"""How things stand, for the `status` command and the console."""

from datetime import timedelta
from typing import Any

from django.db.models import Min
from django.utils import timezone

from athena.llm import budgets, routing, usage
from athena.llm.models import Task
from athena.mind.life import moods, naps
from athena.mind.models import Stimulus, Turn
from athena.safety import confirmations, policy
from channels_app.connections.services import state_of
from channels_app.models import Admission, Connection
from memory.models import Cursor, SoulProposal, Timer
from memory.search import vectors
from personas.errors import InvalidFile
from personas.models import Persona
from personas.presence import presence_of


def safety_problem() -> str:
    try:
        return policy.in_force().problem
    except InvalidFile as error:
        return str(error)


def persona_status(persona: Persona) -> dict[str, Any]:
    state, detail = routing.describe(Task.REPLY, persona.pk)
    today = persona.turns.filter(started_at__gt=timezone.now() - timedelta(days=1))
    troubled = today.filter(state__in=[Turn.State.FAILED, Turn.State.UNKNOWN])
    presence, feeling, spent = presence_of(persona.pk), moods.mood_of(persona), budgets.spent_today(persona.pk)
    next_timer = Timer.objects.filter(persona=persona).aggregate(first=Min("due_at"))["first"]
    return {
        "slug": persona.slug,
        "name": persona.name,
        "state": str(presence),
        "asleep_until": presence.asleep_until and presence.asleep_until.isoformat(timespec="minutes"),
        "asleep_in": [str(nap.channel.key) for nap in naps.of(persona.pk)],
        "muted": presence.is_muted,
        "timers_paused": presence.timers_are_paused,
        "disabled": presence.is_disabled,
        "mood": {
            "words": moods.in_words(persona),
            "valence": round(feeling.valence, 2),
            "arousal": round(feeling.arousal, 2),
        },
        "next_timer": next_timer and next_timer.isoformat(timespec="minutes"),
        "waiting_soul_proposals": SoulProposal.objects.filter(
            persona=persona, state=SoulProposal.State.WAITING
        ).count(),
        "model": {"state": state, "detail": detail},
        "connections": list(map(_connection_status, persona.connections.all())),
        "waiting_stimuli": Stimulus.objects.filter(persona=persona, turn=None).count(),
        "waiting_confirmations": confirmations.waiting().filter(persona=persona).count(),
        "turns_in_last_day": today.count(),
        "failed_turns_in_last_day": troubled.count(),
        "last_failure": troubled.values_list("error", flat=True).first(),
        "vectors": vectors.progress(persona.pk),
        "memory_trouble": Cursor.objects.filter(channel__persona=persona, failures__gt=0)
        .values_list("note", flat=True)
        .first(),
        "failing_endpoints": {call.endpoint: call.error for call in usage.failing_endpoints()},
        "turns_to_try_again": persona.turns.exclude(retry_at=None).count(),
        "budget_notices": [f"{each} is {each.stage}." for each in budgets.budgets_for(persona.pk) if each.stage],
        "tokens_today": spent[budgets.TOKENS],
        "cost_today": round(spent[budgets.MONEY], 4),
    }


def _connection_status(connection: Connection) -> dict[str, Any]:
    (state, detail), waiting = state_of(connection), connection.admissions.filter(state=Admission.State.WAITING)
    return {
        "adapter": connection.adapter,
        "platform": connection.platform,
        "state": state,
        "detail": detail,
        "waiting_for_approval": {f"{connection.platform}:{each.subject}": each.name for each in waiting},
    }
