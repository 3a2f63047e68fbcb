"""Bringing in a chat history, and choosing to have it consolidated."""

from typing import Any

from django.contrib import messages
from django.db.models import Exists, OuterRef
from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404
from django.utils.translation import gettext as _
from django.utils.translation import gettext_noop

from athena.console import uploads
from athena.console.pages import attempt, go, page, persona_page
from athena.core.phrases import translated
from athena.upkeep import histories, operation_kinds, operations
from channels_app.keys import CONSOLE
from channels_app.models import Identity, Message
from memory.consolidation.estimate import estimate
from personas.errors import AthenaError
from personas.formats.logs import readers
from personas.models import Persona

SPEAKERS_SHOWN, PEOPLE_OFFERED, CHANNELS_SHOWN = 100, 200, 50


@persona_page
def history(request: HttpRequest, persona: Persona) -> HttpResponse:
    context: dict[str, Any] = {}
    try:
        if request.POST:
            token, files = uploads.held(request)
            log = readers.read(*files[0])
            context = {"plan": (usual := histories.plan(log, persona.names)).preview(), "upload": token}
            context["speakers"] = [
                (each, request.POST.get(f"is{at}") or each.becomes)
                for at, each in enumerate(usual.speakers[:SPEAKERS_SHOWN])
            ]
            context |= {name: request.POST.get(name) or context["plan"][name] for name in ("channel", "kind")}
            chosen = {
                "speakers": {each.id: whom for each, whom in context["speakers"]},
                "channel": context["channel"],
                "kind": context["kind"],
            }

            def start() -> None:
                histories.start(persona, histories.plan(log, persona.names, **chosen))

            if "confirm" in request.POST and attempt(
                request, start, gettext_noop("Started to import a history."), persona
            ):
                uploads.drop(request, token)
                return go(persona, "work")
    except AthenaError as error:
        messages.error(request, translated(str(error)))
    known = Identity.objects.filter(persona=persona).select_related("person").order_by("-pk")[:PEOPLE_OFFERED]
    imported = persona.channels.filter(Exists(Message.objects.filter(channel=OuterRef("pk"), position=None))).order_by(
        "-pk"
    )
    yourself = f"{CONSOLE}:{request.user.get_username()}"
    return page(
        request,
        "memory/import.html",
        _("Import a history"),
        known=known,
        yourself=yourself,
        channels=imported[:CHANNELS_SHOWN],
        **context,
    )


@persona_page
def consolidate(request: HttpRequest, persona: Persona, pk: int) -> HttpResponse:
    channel = get_object_or_404(persona.channels, pk=pk)
    cost = estimate(channel)
    if request.POST:
        wish = operation_kinds.whole_history(str(channel.key), cost.calls)
        attempt(
            request,
            lambda: operations.start(persona, operation_kinds.CONSOLIDATE, wish),
            gettext_noop("Asked her to think back."),
            channel,
        )
        return go(persona, "work")
    return page(request, "memory/estimate.html", str(channel), estimate=cost)
