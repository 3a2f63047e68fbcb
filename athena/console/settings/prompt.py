"""Switching the prompt's sections off, and replacing them."""

from typing import Any

from django import forms
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect
from django.utils.translation import gettext_lazy as _

from athena.console.forms import SharedForm, Text, text_area
from athena.console.names import SECTION_NAMES
from athena.console.pages import page, persona_page, submitted
from athena.console.settings.options import inherited_by, inherits_again, owner_in, save
from athena.core.language import speaking
from athena.mind.context import plugin_sections
from athena.mind.prompt.sections import SECTIONS, SYSTEM_SECTIONS, WORLD_SECTIONS, built_in_source
from personas.config import options_for, own_values
from personas.models import Persona
from personas.options import Options

_OPTIONS = {
    "prompt_notes": _("Operator's notes"),
    "prompt_file": _("A file instead of the system message"),
    "prompt_sections_off": _("Which sections are on"),
    "prompt_sections": _("Replaced sections"),
}


class PromptForm(SharedForm):
    prompt_notes = Text(
        label=_("Operator's notes"),
        required=False,
        widget=text_area(),
        help_text=_("Added to the end of the system message."),
    )
    prompt_file = forms.CharField(
        label=_("A file instead of the system message"),
        required=False,
        help_text=_("A .md or .txt file in Athena's data folder. It replaces every system section but the notes."),
    )

    def __init__(self, current: Options, data: Any) -> None:
        super().__init__(data, initial=current.model_dump())
        self.sections = [*SECTIONS, *plugin_sections.sections()]
        for name in self.sections:
            is_on, replacement = name not in current.prompt_sections_off, current.prompt_sections.get(name, "")
            self.fields[f"use_{name}"] = forms.BooleanField(
                label=SECTION_NAMES.get(name, name), required=False, initial=is_on
            )
            self.fields[f"text_{name}"] = Text(
                label=_("Your own, in Jinja"),
                required=False,
                initial=replacement,
                widget=text_area(4, spellcheck="false"),
            )

    def chosen(self) -> dict[str, Any]:
        data = {
            name: self.cleaned_data[name] if name in self.changed_data else self[name].initial for name in self.fields
        }
        return {
            "prompt_notes": data["prompt_notes"],
            "prompt_file": data["prompt_file"],
            "prompt_sections_off": [name for name in self.sections if not data[f"use_{name}"]],
            "prompt_sections": {name: data[f"text_{name}"] for name in self.sections if data[f"text_{name}"]},
        }


def _own_part(new: Any, inherited: Any) -> Any:
    """None inherits. Of the sections, only those that differ are stored, so that the others go on inheriting."""
    if isinstance(new, dict) and new != inherited:
        return {name: new.get(name, "") for name in new | inherited if new.get(name) != inherited.get(name)}
    return None if new == inherited else new


@persona_page
def prompt(request: HttpRequest, persona: Persona) -> HttpResponse:
    owner = owner_in(request, persona)
    current = options_for(owner.pk if owner else None)
    form = PromptForm(current, submitted(request))
    if inherits_again(request, owner):
        return redirect(request.get_full_path())
    if form.is_valid():
        inherited = inherited_by(owner)
        changed = {name: value for name, value in form.chosen().items() if value != getattr(current, name)}
        own = {name: _own_part(new, getattr(inherited, name)) for name, new in changed.items()}
        if save(request, owner, own, form):
            return redirect(request.get_full_path())

    def rows(message: str, names: tuple[str, ...]) -> list[tuple[Any, ...]]:
        with speaking(persona.language):
            sources = {name: built_in_source(name) for name in names}
            added = plugin_sections.sections().items()
        sources |= {name: each.template for name, (_, each) in added if each.message == message}
        return [(name, form[f"use_{name}"], form[f"text_{name}"], source) for name, source in sources.items()]

    groups = [
        (_("System message: the same in every turn"), rows("system", SYSTEM_SECTIONS)),
        (_("World state: new in each turn"), rows("user", WORLD_SECTIONS)),
    ]
    set_here = [(name, title) for name, title in _OPTIONS.items() if name in own_values(owner)]
    return page(request, "settings/prompt.html", _("Prompt"), form=form, owner=owner, groups=groups, own=set_here)
