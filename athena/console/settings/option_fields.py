"""A form's field for each option of personas/options.py. It says where its value comes from."""

from collections.abc import Iterable, Mapping
from typing import Any, get_args

from django import forms
from django.utils.translation import gettext_lazy as _
from django_stubs_ext import StrOrPromise

from athena.console.forms import SharedForm, Suggesting, Text, text_area, time_zones
from athena.core.phrases import translated
from athena.llm.budgets import MONEY, TOKENS
from athena.mind import toolbox
from athena.mind.context.preview import imagined_scene
from athena.mind.registry import SEND_MESSAGE
from personas.models import Persona
from personas.options import Options

SOURCES = {
    "default": _("Athena's default"),
    "installation": _("From All personas"),
    "persona": _("From her own settings"),
}
_BOUNDS = {"ge": "min_value", "le": "max_value"}
_WORDS: dict[tuple[str, object], StrOrPromise] = {
    ("soul_changes", "ask"): _("She always asks"),
    ("soul_changes", "open"): _("She applies open ones herself"),
    ("group_privacy", "members"): _("Members only"),
    ("group_privacy", "open"): _("Open"),
    ("consolidation_mode", "sleep"): _("In her sleep, or when a chat is quiet"),
    ("consolidation_mode", "on_write"): _("As soon as enough has been said"),
}


class OptionFields(SharedForm):
    """Its page also needs the form in parts/inherit.html, which the buttons for inheriting again submit."""

    def add_options(
        self,
        names: Iterable[str],
        persona: Persona | None,
        own: Mapping[str, Any],
        inherited: Options,
        sources: Mapping[str, str],
    ) -> None:
        """`sources` says where each of the inherited values comes from."""
        for name in names:
            # The installation's budget is one for all together, and is not handed down to each.
            value: Any
            value, source = (0, "default") if name in (TOKENS, MONEY) else (getattr(inherited, name), sources[name])
            field = _tools_field(persona, [*value, *own.get(name, ())]) if name == "tools_off" else _field(name, value)
            field.initial = own.get(name, value if name == "tools_off" else None)
            self.fields[name] = with_source(field, SOURCES[source], is_own=name in own)

    def changed_options(self) -> dict[str, Any]:
        changed = (name for name in self.changed_data if name in Options.model_fields)
        return {name: None if self.cleaned_data[name] == "" else self.cleaned_data[name] for name in changed}


def with_source(field: forms.Field, source: StrOrPromise, *, is_own: bool) -> forms.Field:
    """parts/field.html shows these."""
    vars(field).update(source=source, is_own=is_own)
    return field


def _described(name: str) -> dict[str, Any]:
    option = Options.model_fields[name]
    help_text = translated(option.description or "").replace("`", "")
    return {"label": translated(option.title or name), "required": False, "help_text": help_text}


def _tools_field(persona: Persona | None, already_off: list[str]) -> forms.Field:
    tools = toolbox.every_tool(imagined_scene(persona)) if persona else []
    names = {*(tool.name for tool in tools), *already_off} - {SEND_MESSAGE}
    choices, boxes = [(name, name) for name in sorted(names)], forms.CheckboxSelectMultiple({"class": "many"})
    return forms.MultipleChoiceField(choices=choices, widget=boxes, **_described("tools_off"))


def _field(name: str, inherited: object) -> forms.Field:
    option, shared = Options.model_fields[name], _described(name)
    if values := (True, False) if option.annotation is bool else get_args(option.annotation):
        words = {value: _WORDS.get((name, value), _("On") if value else _("Off")) for value in values}
        choices = {"": _("Inherited: %(value)s") % {"value": words[inherited]}} | words
        return forms.TypedChoiceField(choices=choices, coerce={str(value): value for value in values}.get, **shared)
    limits = ((key, getattr(each, sign, None)) for each in option.metadata for sign, key in _BOUNDS.items())
    bounds = {key: limit for key, limit in limits if limit is not None}
    kinds: dict[Any, type[forms.Field]] = {int: forms.IntegerField, float: forms.FloatField}
    field = kinds[option.annotation](**shared, **bounds) if option.annotation in kinds else Text(**shared)
    if name == "time_zone":
        field.widget = Suggesting(time_zones)
    elif name == "chat_note":
        field.widget = text_area()
    field.widget.attrs["placeholder"] = inherited
    return field
