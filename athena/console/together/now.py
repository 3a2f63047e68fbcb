"""How she is now, and the operator's hand on her."""

from datetime import timedelta

from django.db.models import F, Q
from django.http import Http404, HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404
from django.utils import timezone
from django.utils.translation import gettext as _
from django.utils.translation import gettext_noop
from django.views.decorators.http import require_POST

from athena.console.pages import attempt, go, number_in, page, persona_page
from athena.console.together.day import her_day
from athena.console.together.needs import needs_of
from athena.llm import budgets, routing
from athena.llm.models import Task
from athena.mind.consent import confirmation_answers
from athena.mind.life import doings, moods, naps
from athena.mind.life.controls import CONTROLS
from athena.mind.models import Stimulus
from athena.safety.models import Confirmation
from memory.models import Memory
from personas.models import Persona
from personas.presence import presence_of

PLANS_SHOWN = 12
MOOD_DAYS = (1, 7, 30)
_DONE = {
    "wake": gettext_noop("Woke her."),
    "mute": gettext_noop("Muted her. She still answers, and starts nothing."),
    "resume": gettext_noop("She may make contact again."),
    "disable": gettext_noop("Switched her off. Messages are still stored."),
    "enable": gettext_noop("Switched her on."),
}


@persona_page
def now(request: HttpRequest, persona: Persona) -> HttpResponse:
    days = days if (days := number_in(request, "days")) in MOOD_DAYS else MOOD_DAYS[0]
    plans = persona.memories.filter(
        Q(kind=Memory.Kind.GOAL) | Q(timer__due_at__isnull=False), kind__in=[Memory.Kind.GOAL, Memory.Kind.TIMER]
    )
    model_state, model = routing.describe(Task.REPLY, persona.pk)
    return page(
        request,
        "together/now.html",
        persona.name,
        presence=presence_of(persona.pk),
        naps=naps.of(persona.pk),
        mood=moods.in_words(persona),
        model=model,
        model_state=model_state,
        spent=budgets.spent_today(persona.pk),
        waiting=Stimulus.objects.filter(persona=persona, turn=None).count(),
        needs=needs_of(persona),
        plans=plans.select_related("timer", "channel").order_by(F("timer__due_at").asc(nulls_last=True), "-pk")[
            :PLANS_SHOWN
        ],
        day=her_day(persona, request.GET.get("day", "")),
        doing=doings.now_of(persona.pk).first(),
        days=days,
        chart=_mood_chart(persona, days),
    )


def _mood_chart(persona: Persona, days: int) -> dict[str, object] | None:
    if not persona.mood_changes.exists():
        return None
    end = timezone.now()
    history = moods.history(persona, max(end - timedelta(days=days), persona.created_at), end)

    def line(label: str, part: str) -> dict[str, object]:
        points = [{"x": moment.timestamp() * 1000, "y": round(getattr(felt, part), 3)} for moment, felt in history]
        return {"label": label, "data": points}

    return {"kind": "mood", "datasets": [line(_("Pleasure"), "valence"), line(_("Energy"), "arousal")]}


@persona_page
@require_POST
def control(request: HttpRequest, persona: Persona) -> HttpResponse:
    name = request.POST.get("control", "")
    if name not in CONTROLS:
        raise Http404
    attempt(request, lambda: CONTROLS[name](persona.pk), _DONE[name], persona)
    return go(persona, "now")


@persona_page
@require_POST
def decide(request: HttpRequest, persona: Persona, pk: int) -> HttpResponse:
    held = get_object_or_404(Confirmation, persona=persona, pk=pk)
    approve, operator = "approve" in request.POST, request.user.get_username()
    done = gettext_noop("Approved the call.") if approve else gettext_noop("Declined the call.")
    attempt(
        request,
        lambda: confirmation_answers.decide_as_operator(held, approve=approve, operator=operator),
        done,
        persona,
        detail=held.tool,
    )
    return go(persona, "now")
