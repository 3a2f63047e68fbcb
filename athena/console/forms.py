from functools import cache
from typing import Any
from zoneinfo import available_timezones

from django import forms


class KeepsSecrets(forms.BaseForm):
    """A form that comes back with an error still holds the key that was typed. A stored key is never a form's value."""

    def __getitem__(self, name: str) -> forms.BoundField:
        field = super().__getitem__(name)
        if isinstance(field.field.widget, forms.PasswordInput):
            field.field.widget.render_value = self.is_bound
        return field


class Form(KeepsSecrets, forms.Form):
    template_name = "console/parts/form.html"


class SharedForm(Form):
    """For what several operators edit. `changed_data` is what was changed on this page, and only that is saved."""

    def __getitem__(self, name: str) -> forms.BoundField:
        self.fields[name].show_hidden_initial = True
        return super().__getitem__(name)


def text_area(rows: int = 3, **attributes: Any) -> forms.Textarea:
    return forms.Textarea({"rows": rows, **attributes})


class Text(forms.CharField):
    """Browsers send every line end as CRLF."""

    def to_python(self, value: Any) -> str:
        return (super().to_python(value) or "").replace("\r\n", "\n")


class Suggesting(forms.TextInput):
    """Free text, with suggestions: a list, or a mapping from each to its label."""

    template_name = "console/parts/suggesting.html"

    def __init__(self, suggestions: Any, attrs: dict[str, Any] | None = None) -> None:
        super().__init__({"autocomplete": "off", **(attrs or {})})
        self.suggestions = suggestions

    def get_context(self, name: str, value: Any, attrs: dict[str, Any] | None) -> dict[str, Any]:
        context = super().get_context(name, value, {**(attrs or {}), "list": f"{name}-suggestions"})
        found = self.suggestions()
        return context | {"suggestions": list((found if isinstance(found, dict) else dict.fromkeys(found)).items())}


@cache
def time_zones() -> list[str]:
    return sorted(name for name in available_timezones() if "/" in name or name == "UTC")
