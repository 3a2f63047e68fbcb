"""Bringing in a chat history, and choosing to have it consolidated or to undo it."""

from typing import Any

from django.contrib import messages
from django.db.models import Exists, OuterRef
from django.http import Http404, HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404
from django.utils.translation import gettext as _
from django.utils.translation import gettext_noop

from athena.console import uploads
from athena.console.pages import attempt, go, page, persona_page
from athena.core.phrases import translated
from athena.upkeep import histories, operation_kinds, operations
from channels_app.keys import CONSOLE
from channels_app.models import Identity, Message
from memory import imports
from memory.consolidation.estimate import estimate
from personas.errors import AthenaError, Invalid, NotFound
from personas.formats.logs import readers
from personas.models import Persona

SPEAKERS_SHOWN, PEOPLE_OFFERED, CHANNELS_SHOWN = 100, 200, 50


@persona_page
def history(request: HttpRequest, persona: Persona) -> HttpResponse:
    context: dict[str, Any] = {}
    try:
        if request.POST:
            token, files = uploads.held(request)
            chat, dates = request.POST.get("chat", ""), request.POST.get("dates", "")
            logs = readers.read(*files[0], dates=dates)
            shown = (usual := histories.plan(persona, logs, chat=chat)).preview()
            # What was typed for one chat says nothing of another that has just been picked.
            typed = request.POST.dict() if "confirm" in request.POST else {}
            context = {"plan": shown, "upload": token, "chat": chat, "dates": dates}
            context["speakers"] = [
                (each, typed.get(f"is{at}") or each.becomes)
                for at, each in enumerate(usual.speakers()[:SPEAKERS_SHOWN])
            ]
            context |= {name: typed.get(name) or shown.get(name, "") for name in ("channel", "kind")}
            chosen = {name: context[name] for name in ("chat", "channel", "kind")}
            chosen["speakers"] = {each.id: whom for each, whom in context["speakers"]}
            if "chats" in shown:  # each chat keeps its own idea of who is who, unless it is changed here
                chosen["speakers"] = {each.id: whom for each, whom in context["speakers"] if whom != each.becomes}

            def start() -> None:
                histories.start(persona, histories.plan(persona, logs, **chosen))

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
        imports=imports.listed(persona)[:CHANNELS_SHOWN],
        **context,
    )


@persona_page
def undo(request: HttpRequest, persona: Persona) -> HttpResponse:
    target = request.GET.get("target", "")
    if request.POST:
        attempt(
            request, lambda: histories.start_undo(persona, target), gettext_noop("Started to undo an import."), persona
        )
        return go(persona, "work")
    try:
        plan = imports.preview_undo(persona, target)
    except (Invalid, NotFound):
        raise Http404 from None
    return page(
        request, "memory/undo_import.html", _("Undo this import?"), plan=plan, memories=sum(plan["memories"].values())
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
