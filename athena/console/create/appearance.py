from django import forms
from django.db.models import Q
from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404
from django.utils.translation import gettext_lazy as _
from django.utils.translation import gettext_noop

from athena.console.files import content_of, served
from athena.console.forms import Form, Text, text_area
from athena.console.pages import attempt, go, number_in, page, persona_page, submitted
from athena.tools.pictures import appearance
from athena.upkeep.configuration import configure
from personas.config import options_for
from personas.models import Persona


class AppearanceForm(Form):
    description = Text(
        label=_("How she looks"),
        max_length=appearance.LONGEST,
        widget=text_area(5),
        help_text=_("She knows it, and it is added to every picture of her."),
    )
    reference = forms.FileField(
        label=_("Reference picture"), required=False, widget=forms.FileInput({"accept": "image/*"})
    )
    drops_reference = forms.BooleanField(label=_("Use no reference picture"), required=False)
    is_locked = forms.BooleanField(label=_("She may not change it herself"), required=False)


@persona_page
def profile(request: HttpRequest, persona: Persona) -> HttpResponse:
    author, done = request.user.get_username(), gettext_noop("Changed her appearance.")
    if pk := number_in(request, "restore") if request.POST else 0:
        old = get_object_or_404(persona.appearances, pk=pk)
        attempt(request, lambda: appearance.restore(old, author=author), done, persona)
        return go(persona, "appearance")
    versions = list(persona.appearances.defer("reference").annotate(has_reference=Q(reference__isnull=False)))
    initial = {
        "description": versions[0].description if versions else "",
        "is_locked": options_for(persona.pk).appearance_is_locked,
    }
    form = AppearanceForm(submitted(request), request.FILES or None, initial=initial)

    def save() -> None:
        data = form.cleaned_data
        configure(persona, {"appearance_is_locked": data["is_locked"]})
        if set(form.changed_data) - {"is_locked"}:
            reference = content_of(data["reference"]) if data["reference"] else b"" if data["drops_reference"] else None
            appearance.revise(persona, description=data["description"], reference=reference, author=author)

    if form.is_valid() and attempt(request, save, done, persona, form=form):
        return go(persona, "appearance")
    return page(request, "create/appearance.html", _("Appearance"), form=form, versions=versions)


@persona_page
def reference(request: HttpRequest, persona: Persona, pk: int) -> HttpResponse:
    return served(request, get_object_or_404(persona.appearances, pk=pk).reference, "image/jpeg")
