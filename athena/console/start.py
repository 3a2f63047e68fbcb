"""The first run: a model, a persona, a first reply."""

from dataclasses import replace

from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect, render
from django.utils.translation import gettext as _
from django.utils.translation import gettext_noop

from athena.console.connect.endpoints import FirstEndpointForm
from athena.console.create.new import StarterForm, create_from_starter
from athena.console.navigation import personas_of
from athena.console.pages import attempt, go, operator_page, page
from athena.mind.models import Turn
from athena.upkeep.models import BundledPersona
from personas.llm import local, routing, servers
from personas.llm.models import Task
from personas.llm.probing import EMBEDDER
from personas.models import Persona


@operator_page
def home(request: HttpRequest) -> HttpResponse:
    persona = personas_of(request)[1]
    is_new = request.user.is_superuser and not Turn.objects.exists()
    return redirect("console:start") if persona is None or is_new else go(persona, "now")


@operator_page
def start(request: HttpRequest) -> HttpResponse:
    # The steps are one form, so that a model which was filled in is not lost by going on to the next.
    step, written = request.POST.get("step"), request.POST
    has_model, has_name = bool(written.get("base_url")), bool(written.get("new-name"))
    endpoint = FirstEndpointForm(written if has_model or (step == "model" and not has_name) else None)
    starter = StarterForm(written if has_name or step == "persona" else None, prefix="new")
    endpoint.use_required_attribute = starter.use_required_attribute = False
    if request.method == "POST" and not endpoint.errors:
        if endpoint.is_bound:
            attempt(request, endpoint.store, gettext_noop("Model saved."))
        if not starter.is_bound:
            return redirect("console:start")
        if starter.is_valid() and (created := create_from_starter(request, starter)):
            return go(created, "chat")

    own = Persona.objects.exclude(slug__in=BundledPersona.objects.values("slug")).last()
    model_state, model = routing.describe(Task.REPLY, own.pk if own else None)
    return page(
        request,
        "start.html",
        _("Welcome to Athena"),
        endpoint=endpoint,
        starter=starter,
        model=model if model_state in ("configured", "ready") else "",
        local_model=local.status().detail,
        own=own,
        has_replied=own is not None and own.turns.filter(tool_calls__deliveries__isnull=False).exists(),
    )


@operator_page
def nearby(request: HttpRequest) -> HttpResponse:
    offers = [
        replace(offer, models=[name for name in offer.models if not EMBEDDER.search(name)])
        for offer in servers.on_this_machine()
    ]
    return render(request, "console/connect/nearby.html", {"offers": offers})
