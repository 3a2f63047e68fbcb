"""A persona's arrival from a template, and her leaving."""

from django import forms
from django.contrib import messages
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect
from django.utils.translation import get_language, gettext, gettext_noop
from django.utils.translation import gettext_lazy as _

from athena.console.forms import Form, Text, text_area
from athena.console.pages import attempt, go, operator_page, page, persona_page, submitted
from athena.core.phrases import phrase
from athena.upkeep import persona_deletion, persona_files
from personas import services, starters
from personas.formats import native
from personas.models import Persona

_STARTERS = {
    "regular": _("A regular: the friend in the group who remembers the small things"),
    "tutor": _("A tutor: patient, gives a hint before an answer"),
    "storyteller": _("A storyteller: runs a tale for one player or a table"),
}


class StarterForm(Form):
    name = forms.CharField(label=_("Her name"), max_length=native.MAX_NAME)
    starter = forms.ChoiceField(label=_("Start from"), choices=_STARTERS, initial="regular", widget=forms.RadioSelect)
    about = Text(
        label=_("Something of her own"),
        required=False,
        max_length=2000,
        widget=text_area(2),
        help_text=_("In her words, such as “I run a bakery and am up at four.” All of it can be changed later."),
    )
    language = forms.ChoiceField(
        label=_("Her soul's language"),
        choices={"en": "English", "zh": "简体中文"},
        initial=lambda: str(get_language())[:2],
    )


def create_from_starter(request: HttpRequest, form: StarterForm) -> Persona | None:
    made: list[Persona] = []

    def create() -> Persona:
        slug, author = services.free_slug(form.cleaned_data["name"]), request.user.get_username()
        made.append(
            persona_files.create_from(
                starters.fill(**form.cleaned_data), slug=slug, author=author, reason=phrase("From a template")
            )
        )
        return made[0]

    return made[0] if attempt(request, create, gettext_noop("Created a persona."), form=form) else None


@operator_page
def new(request: HttpRequest) -> HttpResponse:
    starter = StarterForm(submitted(request), prefix="new")
    if starter.is_valid() and (created := create_from_starter(request, starter)):
        return go(created, "chat")
    return page(request, "create/new.html", _("New persona"), starter=starter)


@persona_page
def delete(request: HttpRequest, persona: Persona) -> HttpResponse:
    if request.method == "POST":
        if request.POST.get("slug", "").strip() != persona.slug:
            messages.error(request, gettext("That is not her short name, so nothing was deleted."))
        elif attempt(request, lambda: persona_deletion.delete(persona), gettext_noop("Deleted a persona."), persona):
            return redirect("admin:index")
    return page(request, "create/delete.html", _("Delete this persona?"))
