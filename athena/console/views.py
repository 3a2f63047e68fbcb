from typing import Any

from django.conf import settings
from django.contrib import auth
from django.http import HttpRequest, HttpResponse, JsonResponse
from django.shortcuts import get_object_or_404, redirect
from django.urls import reverse
from django.views.decorators.cache import never_cache
from django.views.decorators.http import require_GET, require_POST

from athena.console import signing_in
from athena.console.pages import operator_page, page
from athena.mind.controls import CONTROLS
from athena.mind.models import Turn
from athena.mind.prompt.preview import system_prompt
from athena.safety import policy
from athena.upkeep import status
from channels_app import chats
from channels_app.keys import CONSOLE, Key
from channels_app.models import Channel
from personas.errors import AthenaError
from personas.llm import routing
from personas.llm.models import Task
from personas.models import Persona
from personas.presence import presence_of

MESSAGES_ON_OPENING = 100


@require_GET
@never_cache
def sign_in(request: HttpRequest, secret: str) -> HttpResponse:
    if user := signing_in.redeem(secret):
        auth.login(request, user)
    elif not request.user.is_authenticated:
        response = page(request, "link_spent.html", "This link is spent")
        response.status_code = 403
        return response
    return redirect("console:chat")


def overview(request: HttpRequest, context: dict[str, Any]) -> dict[str, Any]:
    personas = [(persona, status.persona_status(persona)) for persona in Persona.objects.all()]
    return context | {"title": "Overview", "personas": personas, "safety_problem": status.safety_problem()}


@operator_page
@require_POST
def control(request: HttpRequest, slug: str) -> HttpResponse:
    if act := CONTROLS.get(request.POST.get("control", "")):
        act(get_object_or_404(Persona, slug=slug).pk)
    return redirect("admin:index")


def _own_channel(request: HttpRequest, persona: Persona) -> Channel | None:
    return chats.find_channel(persona, Key(CONSOLE, request.user.get_username()))


@operator_page
def chat(request: HttpRequest, slug: str | None = None) -> HttpResponse:
    personas = list(Persona.objects.all())
    if not personas:
        return redirect("admin:personas_persona_add")
    persona = get_object_or_404(Persona, slug=slug) if slug else personas[0]
    channel = _own_channel(request, persona)
    after = max(channel.last_position - MESSAGES_ON_OPENING, 0) if channel else 0
    return page(request, "chat.html", "Chat", persona=persona, personas=personas, after=after)


@operator_page
def chat_state(request: HttpRequest, slug: str) -> HttpResponse:
    """What the operator, and nobody in a chat, is told: the model's progress and a failed turn."""
    persona = get_object_or_404(Persona, slug=slug)
    state, detail = routing.describe(Task.REPLY, persona.pk)
    channel = _own_channel(request, persona)
    turn = channel.turns.first() if channel else None
    notice = None
    if (presence := presence_of(persona.pk)).is_asleep or presence.is_disabled:
        notice, turn = f"She is {presence}. You can change that on the overview.", None
    elif turn and turn.state in (Turn.State.FAILED, Turn.State.UNKNOWN):
        notice = f"Her last turn did not finish. {turn.error}"
    elif turn and turn.state == Turn.State.DONE and not turn.tool_calls.filter(deliveries__isnull=False).exists():
        notice = "She chose to say nothing."
    trace = reverse("admin:mind_turn_change", args=[turn.pk]) if turn else None
    return JsonResponse({"model": {"state": state, "detail": detail}, "notice": notice, "trace": trace})


@operator_page
def prompt(request: HttpRequest, slug: str) -> HttpResponse:
    persona = get_object_or_404(Persona, slug=slug)
    try:
        text, problem = system_prompt(persona), ""
    except AthenaError as error:
        text, problem = "", str(error)
    return page(request, "document.html", f"The system prompt of {persona.name}", text=text, problem=problem)


@operator_page
def safety(request: HttpRequest) -> HttpResponse:
    in_force = policy.in_force()
    return page(
        request,
        "document.html",
        "Safety",
        about=f"These rules are in force. To change them, edit {settings.ATHENA_SAFETY_FILE} on the server.",
        text=in_force.text,
        problem=in_force.problem and f"{in_force.problem} The last valid rules, shown here, stay in force.",
    )
