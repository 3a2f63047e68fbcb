"""What searches, speaks, transcribes and makes pictures for her."""

import copy
from typing import Any

from django import forms
from django.contrib import messages
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect
from django.utils.translation import gettext, gettext_noop
from django.utils.translation import gettext_lazy as _

from athena.console.connect.switch_forms import flipped, switchboard
from athena.console.forms import Form, text_area
from athena.console.pages import attempt, go, page, persona_page, submitted
from athena.core.phrases import translated
from athena.tools import service_test
from athena.tools.models import Service
from athena.tools.services import catalogue
from athena.tools.services.providers import PROVIDERS
from personas.errors import AthenaError, NotFound
from personas.models import Persona

_FIELDS: dict[str, forms.Field] = {
    "base_url": forms.CharField(label=_("Address"), max_length=500),
    "api_key": forms.CharField(
        label=_("API key"),
        required=False,
        widget=forms.PasswordInput({"autocomplete": "new-password"}),
        help_text=_("Empty keeps what is stored, and a dash clears it."),
    ),
    "model": forms.CharField(label=_("model"), max_length=200),
    "voices": forms.CharField(
        label=_("Voices"), max_length=5000, help_text=_("With spaces between. The first is the default.")
    ),
    "workflow": forms.JSONField(
        label=_("Workflow"),
        widget=text_area(10, spellcheck="false"),
        help_text=_(
            "From ComfyUI's Export (API). Write {{prompt}}, and if you like {{seed}} and {{reference}}, as values."
        ),
    ),
    "extra_body": forms.JSONField(label=_("extra parameters"), required=False, widget=text_area(2, spellcheck="false")),
    "price": forms.FloatField(
        label=_("Price of one call"), min_value=0, max_value=1e6, help_text=_("It counts against the daily budget.")
    ),
}


class ServiceForm(Form):
    is_enabled = forms.BooleanField(label=_("On"), required=False)

    def __init__(self, service: Service, data: Any) -> None:
        super().__init__(data, initial=vars(service) | {"voices": " ".join(service.voices)})
        self.fields |= {name: copy.deepcopy(_FIELDS[name]) for name in PROVIDERS[service.kind][service.provider].fields}

    def changes(self) -> dict[str, Any]:
        changes = dict(self.cleaned_data)
        if "voices" in changes:
            changes["voices"] = [each[:100] for each in changes["voices"].replace(",", " ").split()]
        if "extra_body" in changes:
            changes["extra_body"] = changes["extra_body"] or {}
        key = changes.pop("api_key", "")
        return changes | ({"api_key": "" if key == "-" else key} if key else {})


@persona_page
def listing(request: HttpRequest, persona: Persona) -> HttpResponse:
    if flipped(request, persona):
        return redirect(request.get_full_path())
    stored = map(catalogue.stored, PROVIDERS)
    rows = [(each, f"service:{each.kind}", PROVIDERS[each.kind][each.provider].title) for each in stored]
    return page(request, "connect/services.html", _("Services"), services=rows, **switchboard(request, persona))


@persona_page
def service(request: HttpRequest, persona: Persona, kind: str) -> HttpResponse:
    found = catalogue.stored(kind)
    if (provider := request.GET.get("provider", found.provider)) not in PROVIDERS[kind]:
        raise NotFound(provider)
    form = ServiceForm(
        found if provider == found.provider else catalogue.with_defaults(kind, provider), submitted(request)
    )

    def save() -> Service:
        return catalogue.save(kind, provider=provider, **form.changes())

    if form.is_valid() and attempt(request, save, gettext_noop("Settings saved."), detail=provider, form=form):
        if "test" in request.POST:
            _test(request, kind)
        return go(persona, "service", kind)
    context = {"form": form, "provider": provider, "providers": PROVIDERS[kind].items()}
    return page(request, "connect/service.html", found.get_kind_display(), **context)


def _test(request: HttpRequest, kind: str) -> None:
    try:
        service_test.probe(catalogue.stored(kind))
    except AthenaError as error:
        messages.error(request, translated(str(error)))
    else:
        messages.success(request, gettext("It answers. Nothing was made."))
