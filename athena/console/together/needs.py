"""What waits for the operator."""

from datetime import timedelta
from typing import Any

from django.db.models import Count, Exists, OuterRef
from django.utils import timezone

from athena.console.connect.lessons import explained
from athena.llm import budgets, lessons, usage
from athena.llm.models import Lesson
from athena.mind.models import PluginFault, Stimulus, Turn
from athena.safety import confirmations
from athena.tools.mcp import catalogue
from athena.tools.models import DelegatedTask, Work
from athena.upkeep import backup_schedule
from athena.upkeep.models import Operation
from athena.upkeep.status import safety_problem
from channels_app.models import Admission, Connection, Delivery
from memory.models import Cursor, SoulProposal
from memory.search import vectors
from personas.models import Persona

SHOWN = 5
_TROUBLE = ["failed", "unknown"]


def needs_of(persona: Persona) -> dict[str, Any]:
    """Only the kinds that have something. A failure stays for a day, or until it is tried again."""
    since = timezone.now() - timedelta(days=1)
    turns = Turn.objects.filter(Exists(Stimulus.objects.filter(turn=OuterRef("pk"))), persona=persona)
    deliveries = Delivery.objects.filter(message__channel__persona=persona, message__received_at__gt=since)
    ended_badly = {"persona": persona, "state__in": _TROUBLE, "finished_at__gt": since}
    rows: dict[str, Any] = {
        "confirmations": confirmations.waiting().filter(persona=persona).select_related("channel", "requester"),
        "proposals": SoulProposal.objects.filter(persona=persona, state=SoulProposal.State.WAITING)[:SHOWN],
        "turns": turns.filter(state__in=_TROUBLE, started_at__gt=since).select_related("channel")[:SHOWN],
        "deliveries": deliveries.filter(state__in=_TROUBLE).select_related("message__channel")[:SHOWN],
        "operations": Operation.objects.filter(persona=persona, state__in=_TROUBLE, touched_at__gt=since)[:SHOWN],
        "connections": persona.connections.filter(is_enabled=True, reported=Connection.State.FAILED),
        "admissions": persona.connections.filter(admissions__state=Admission.State.WAITING).annotate(
            waiting=Count("admissions")
        ),
        "tasks": DelegatedTask.objects.filter(**ended_badly).defer("report")[:SHOWN],
        "works": Work.objects.filter(**ended_badly).defer("content")[:SHOWN],
        "faults": PluginFault.objects.filter(at__gt=since)[:SHOWN],
        "cursors": Cursor.objects.filter(channel__persona=persona, failures__gt=0).select_related("channel")[:SHOWN],
    }
    found = {kind: list(each) for kind, each in rows.items()} | {
        "budgets": [each for each in budgets.budgets_for(persona.pk) if each.stage],
        "no_budget": budgets.is_undecided(persona.pk) and budgets.USUAL_TOKENS,
        "endpoints": usage.failing_endpoints(),
        "lessons": explained(lessons.current().filter(setting__in=Lesson.ABILITIES, learned_at__gt=since)),
        "servers": [each for each in catalogue.listed() if each.state == "failed"],
        "backup": backup_schedule.failure(),
        "safety": safety_problem(),
        "embedder": vectors.space_of(persona.pk).error,
    }
    return {kind: each for kind, each in found.items() if each}
