"""The models that she thinks with."""

from itertools import chain, count
from typing import Any

from django import forms
from django.contrib import admin, messages
from django.http import HttpRequest, HttpResponse
from django.utils.text import slugify
from django.utils.translation import gettext_lazy as _
from unfold.widgets import UnfoldAdminPasswordWidget, UnfoldAdminSelectWidget, UnfoldAdminTextInputWidget

from athena.console.connect.lessons import explained
from athena.console.forms import Form, KeepsSecrets
from athena.console.tables import Table
from athena.core.phrases import translated
from athena.llm import lessons, routing
from athena.llm.models import Endpoint, Route
from athena.llm.presets import PRESETS
from personas.errors import Invalid


class ModelInput(UnfoldAdminTextInputWidget):  # type: ignore[misc]
    template_name = "console/connect/model_input.html"  # with the test button


class EndpointForm(KeepsSecrets, forms.ModelForm[Endpoint]):
    preset = forms.ChoiceField(
        label=_("Provider"),
        required=False,
        choices=[("", _("Another, with an OpenAI-compatible API")), *((url, name) for name, url in PRESETS.items())],
        widget=UnfoldAdminSelectWidget,
    )
    api_key = forms.CharField(
        label=_("API key"),
        required=False,
        max_length=4000,
        widget=UnfoldAdminPasswordWidget({"autocomplete": "new-password"}),
        help_text=_("Stored encrypted, and never shown again. A local server may need none."),
    )

    class Meta:
        model = Endpoint
        fields = ["base_url", "model"]
        widgets = {"model": ModelInput}

    def __init__(self, *args: Any, **options: Any) -> None:
        super().__init__(*args, **options)
        self.stored_host = _host(self.instance.base_url)
        self.initial["preset"] = self.instance.base_url
        if "model" in self.fields:
            self.fields["model"].widget.attrs["data-endpoint"] = self.instance.pk or ""
        if self.instance.encrypted_key:
            self.fields["api_key"].help_text = _("A key is stored. Leave this empty to keep it.")

    def clean_extra_body(self) -> Any:
        return self.cleaned_data["extra_body"] or {}

    def clean(self) -> None:
        super().clean()
        key, host = self.cleaned_data.get("api_key", ""), _host(self.cleaned_data.get("base_url", ""))
        # Otherwise whoever can edit the address could have the stored key sent to a server of their own.
        if self.instance.encrypted_key and not key and host not in ("", self.stored_host):
            self.add_error("api_key", _("The stored key is for another host. Enter a key for this one."))
        try:
            routing.check_key(key)
            routing.check_extra_body(self.cleaned_data.get("extra_body", {}))
        except Invalid as error:
            self.add_error(error.field, translated(error.cause))


class FirstEndpointForm(EndpointForm):
    template_name = Form.template_name
    field_order = ["preset", "base_url", "api_key", "model"]

    def store(self) -> Endpoint:
        name = slugify(self.instance.model.replace("/", "-").replace(".", "-"))[:50] or "model"
        taken = set(Endpoint.objects.values_list("name", flat=True))
        names = chain([name], (f"{name}-{number}" for number in count(2)))
        self.instance.name, self.instance.is_default = next(each for each in names if each not in taken), True
        routing.save_endpoint(self.instance, api_key=self.cleaned_data["api_key"])
        return self.instance


def _host(url: str) -> str:
    return "/".join(url.split("/")[:3])


class EndpointAdmin(Table):
    about = _("She thinks with the default endpoint, unless a route gives a task another.")
    when_empty = _("With none, she uses the endpoint in the server's environment, or else a small local model.")
    form = EndpointForm
    list_display = ["name", "model", "base_url", "has_key", "is_default"]
    list_after_template = "console/connect/lessons.html"

    def changelist_view(self, request: HttpRequest, extra_context: Any = None) -> HttpResponse:
        return super().changelist_view(request, {"lessons": explained(lessons.current())})

    def get_fieldsets(self, request: HttpRequest, obj: Endpoint | None = None) -> list[tuple[Any, dict[str, Any]]]:
        # Some providers take a key among the extra parameters.
        first, last = (
            (["preset", "base_url", "api_key"], ["extra_body"]) if request.user.is_superuser else (["base_url"], [])
        )
        return [
            (None, {"fields": [*first, "model", "name", "is_default"]}),
            (
                _("What the model can do"),
                {"fields": ["has_tools", "can_see", "has_inline_reasoning", ("context_window", "max_output_tokens")]},
            ),
            (_("Prices, for costs and the budget"), {"fields": [("input_price", "cached_price", "output_price")]}),
            (_("Requests"), {"fields": [("timeout_seconds", "provider"), *last]}),
        ]

    @admin.display(description=_("API key"))
    def has_key(self, endpoint: Endpoint) -> Any:
        return _("Stored") if endpoint.encrypted_key else _("None")

    def delete_model(self, request: HttpRequest, endpoint: Endpoint) -> None:
        super().delete_model(request, endpoint)
        if endpoint.is_default:
            warning = _("That was the default endpoint.")
            self.message_user(request, f"{warning} {self.when_empty}", messages.WARNING)

    def get_changeform_initial_data(self, request: HttpRequest) -> dict[str, Any]:
        return {"is_default": not Endpoint.objects.filter(is_default=True).exists()}

    def save_model(self, request: HttpRequest, endpoint: Endpoint, form: EndpointForm, change: bool) -> None:
        routing.save_endpoint(endpoint, api_key=form.cleaned_data["api_key"] or None)


class RouteForm(forms.ModelForm[Route]):
    def clean(self) -> None:
        super().clean()
        try:
            routing.check_fallback(self.cleaned_data.get("endpoint"), self.cleaned_data.get("fallback"))
        except Invalid as error:
            self.add_error(error.field, translated(error.cause))


class RouteAdmin(Table):
    about = _("A route gives one task its own endpoint, such as a cheap model for summaries, and a fallback.")
    when_empty = _("With none, every task uses the default endpoint, and embeddings are made on this machine.")
    form = RouteForm
    list_display = ["task", "for_whom", "endpoint", "fallback"]
    list_select_related = ["persona", "endpoint", "fallback"]

    @admin.display(description=_("persona"))
    def for_whom(self, route: Route) -> Any:
        return route.persona or _("All personas")
