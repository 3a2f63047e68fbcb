"""The first run: a model, a persona, a first reply."""

from dataclasses import replace
from typing import Any

from django import forms
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect, render
from django.utils.translation import gettext_lazy as _
from django.utils.translation import gettext_noop

from athena.console.connect.endpoints import FirstEndpointForm
from athena.console.create.new import StarterForm, create_from_starter
from athena.console.forms import Form, Suggesting, time_zones
from athena.console.navigation import personas_of
from athena.console.pages import attempt, go, operator_page, page, submitted
from athena.console.settings.options import save
from athena.llm import local, routing, servers
from athena.llm.connection_test import EMBEDDER
from athena.llm.models import Task
from athena.mind.models import Turn
from athena.upkeep.models import BundledPersona
from personas import config, options
from personas.models import Persona


class DefaultsForm(Form):
    """The browser's time zone is offered until one is stored."""

    time_zone = forms.CharField(
        label=_("Time zone"),
        required=False,
        widget=Suggesting(time_zones),
        help_text=_("Her clock, for reminders and for the budget's day."),
    )
    daily_token_budget = forms.IntegerField(
        label=_("Tokens a day"),
        required=False,
        min_value=0,
        help_text=_("For all personas together. A reply takes about 5,000. 0 is no limit."),
    )

    def __init__(self, data: Any) -> None:
        self.stored = config.own_values(None)
        super().__init__(data, initial=self.stored)
        self.fields["time_zone"].widget.attrs["placeholder"] = options.machine_time_zone()
        self.fields["time_zone"].widget.attrs["data-browser-zone"] = True

    def store(self, request: HttpRequest) -> bool:
        given = {name: value for name, value in self.cleaned_data.items() if value not in ("", None)}
        changes = {name: value for name, value in given.items() if value != self.stored.get(name)}
        return not changes or save(request, None, changes, self)


@operator_page
def home(request: HttpRequest) -> HttpResponse:
    persona = personas_of(request)[1]
    is_new = request.user.is_superuser and not Turn.objects.exists()
    return redirect("console:start") if persona is None or is_new else go(persona, "now")


@operator_page
def start(request: HttpRequest) -> HttpResponse:
    # The steps are one form, so that a model which was filled in is not lost by going on to the next.
    step, written = request.POST.get("step"), request.POST
    has_model, has_name = any(map(written.get, ("base_url", "model", "api_key"))), bool(written.get("new-name"))
    endpoint = FirstEndpointForm(written if has_model or (step == "model" and not has_name) else None)
    starter = StarterForm(written if has_name or step == "persona" else None, prefix="new")
    endpoint.use_required_attribute = starter.use_required_attribute = False
    defaults = DefaultsForm(submitted(request))
    if defaults.is_valid() and not endpoint.errors and defaults.store(request):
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
        defaults=defaults,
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
