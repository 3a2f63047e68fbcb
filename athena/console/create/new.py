"""A persona's arrival, from a template or by upload, and her leaving."""

from pathlib import PurePath
from typing import Any

from django import forms
from django.contrib import messages
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect
from django.utils.http import content_disposition_header
from django.utils.translation import get_language, gettext, gettext_noop
from django.utils.translation import gettext_lazy as _

from athena.console.forms import Form, Text, text_area
from athena.console.pages import attempt, go, operator_page, page, persona_page, submitted
from athena.console.recorded import translated
from athena.upkeep import persona_files
from personas import services, starters
from personas.formats import archive, native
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


class ManyFiles(forms.FileInput):
    allow_multiple_selected = True


class UploadForm(Form):
    chosen = forms.Field(
        label=_("Her files"),
        widget=ManyFiles,
        help_text=_("A zip of her folder, or soul.md alone or with persona.yaml, lore.md and the rest."),
    )


def create_from_starter(request: HttpRequest, form: StarterForm) -> Persona | None:
    def fill() -> tuple[Any, str]:
        return starters.fill(**form.cleaned_data), form.cleaned_data["name"]

    return _create(request, form, fill, "From a template")


def _create_from_upload(request: HttpRequest, form: UploadForm) -> Persona | None:
    def read() -> tuple[Any, str]:
        files = [(file.name, file.read()) for file in form.cleaned_data["chosen"]]
        folder = archive.read_upload(files)
        parsed = native.parse(folder.texts, fallback_name=PurePath(files[0][0]).stem)
        for warning in parsed.warnings:
            messages.warning(request, translated(warning))
        return folder, parsed.name

    return _create(request, form, read, "Uploaded")


def _create(request: HttpRequest, form: Form, read: Any, reason: str) -> Persona | None:
    made: list[Persona] = []

    def create() -> Persona:
        (folder, name), author = read(), request.user.get_username()
        made.append(persona_files.create_from(folder, slug=services.free_slug(name), author=author, reason=reason))
        return made[0]

    return made[0] if attempt(request, create, gettext_noop("Created a persona."), form=form) else None


@operator_page
def new(request: HttpRequest) -> HttpResponse:
    is_upload = request.POST.get("step") == "upload"
    starter = StarterForm(None if is_upload else submitted(request), prefix="new")
    upload = UploadForm(request.POST, request.FILES) if is_upload else UploadForm()
    if starter.is_valid() and (created := create_from_starter(request, starter)):
        return go(created, "chat")
    if upload.is_valid() and (created := _create_from_upload(request, upload)):
        return go(created, "editor")
    return page(request, "create/new.html", _("New persona"), starter=starter, upload=upload)


@persona_page
def export(request: HttpRequest, persona: Persona) -> HttpResponse:
    response = HttpResponse(archive.write_zip(services.as_folder(persona), top=persona.slug), "application/zip")
    response["Content-Disposition"] = content_disposition_header(True, f"{persona.slug}.zip") or ""
    return response


@persona_page
def delete(request: HttpRequest, persona: Persona) -> HttpResponse:
    if request.method == "POST":
        if request.POST.get("slug", "").strip() != persona.slug:
            messages.error(request, gettext("That is not her short name, so nothing was deleted."))
        elif attempt(request, lambda: persona_files.delete(persona), gettext_noop("Deleted a persona."), persona):
            return redirect("admin:index")
    return page(request, "create/delete.html", _("Delete this persona?"))
