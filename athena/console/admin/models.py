"""The models that she thinks with, and what they have cost."""

from typing import Any

from django import forms
from django.contrib import admin
from django.http import HttpRequest
from unfold.widgets import UnfoldAdminPasswordWidget

from athena.console.admin.base import Admin, ReadOnlyAdmin
from personas.errors import Invalid
from personas.llm import routing
from personas.llm.models import Endpoint, ModelCall, Route


class EndpointForm(forms.ModelForm[Endpoint]):
    api_key = forms.CharField(
        label="API key",
        required=False,
        widget=UnfoldAdminPasswordWidget({"autocomplete": "new-password"}),
        help_text="Stored encrypted and never shown. Leave it empty to keep the stored one.",
    )

    def clean_extra_body(self) -> Any:
        return self.cleaned_data["extra_body"] or {}

    def clean(self) -> None:
        try:
            routing.check_key(self.cleaned_data.get("api_key", ""))
            routing.check_extra_body(self.cleaned_data.get("extra_body", {}))
        except Invalid as error:
            self.add_error(error.field, error.cause)


@admin.register(Endpoint)
class EndpointAdmin(Admin):
    form = EndpointForm
    list_display = ["name", "model", "base_url", "is_default"]
    fieldsets = [
        (None, {"fields": ["name", "base_url", "api_key", "model", "is_default"]}),
        (
            "What the model can do",
            {"fields": ["has_tools", "has_inline_reasoning", "context_window", "max_output_tokens"]},
        ),
        ("Prices, for the daily budget in money", {"fields": ["input_price", "cached_price", "output_price"]}),
        ("Requests", {"fields": ["timeout_seconds", "provider", "extra_body"]}),
    ]

    def get_changeform_initial_data(self, request: HttpRequest) -> dict[str, Any]:
        return {"is_default": not Endpoint.objects.filter(is_default=True).exists()}

    def save_model(self, request: HttpRequest, endpoint: Endpoint, form: EndpointForm, change: bool) -> None:
        routing.save_endpoint(endpoint, api_key=form.cleaned_data["api_key"] or None)


@admin.register(Route)
class RouteAdmin(Admin):
    list_display = ["task", "persona", "endpoint", "fallback"]
    list_select_related = ["persona", "endpoint", "fallback"]


@admin.register(ModelCall)
class ModelCallAdmin(ReadOnlyAdmin):
    list_display = [
        *["created_at", "persona", "task", "model", "state"],
        *["prompt_tokens", "cached_tokens", "completion_tokens", "counts", "cost", "time"],
    ]
    list_filter = ["persona", "task", "state"]
    list_select_related = ["persona"]

    def counts(self, call: ModelCall) -> str:
        return "estimated" if call.estimated else "reported"

    def time(self, call: ModelCall) -> str:
        return "" if call.seconds is None else f"{call.seconds:.2f} s"
