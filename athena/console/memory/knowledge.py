"""The documents that she knows."""

from typing import Any

from django import forms
from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404
from django.utils.translation import gettext_lazy as _
from django.utils.translation import gettext_noop

from athena.console.forms import Form
from athena.console.pages import attempt, go, number_in, page, paged, persona_page, submitted
from athena.upkeep import knowledge
from memory.knowledge import documents
from personas.models import Persona

CHANNELS_OFFERED = 60


class DocumentForm(Form):
    file = forms.FileField(
        label=_("File"), required=False, help_text=_("Markdown, text, PDF, Word (.docx) or a web page, up to 15 MiB.")
    )
    url = forms.CharField(label=_("Or a web address"), required=False, max_length=2000)
    name = forms.CharField(
        label=_("Name"), required=False, help_text=_("By default the file's. The same name replaces a document.")
    )

    def __init__(self, persona: Persona, *arguments: Any) -> None:
        super().__init__(*arguments)
        latest = persona.channels.exclude(last_message_at=None).order_by("-last_message_at")[:CHANNELS_OFFERED]
        self.fields["channels"] = forms.MultipleChoiceField(
            label=_("Only in these chats"),
            help_text=_("With none ticked, she may use it in every chat."),
            choices=[(str(each.key), str(each)) for each in latest],
            widget=forms.CheckboxSelectMultiple,
            required=False,
        )

    def give(self, persona: Persona) -> None:
        upload, url = self.cleaned_data["file"], self.cleaned_data["url"]
        name = self.cleaned_data["name"] or (upload.name if upload else url[: knowledge.LONGEST_NAME])
        file = (upload.name, upload.read()) if upload else None
        knowledge.give(persona, name, self.cleaned_data["channels"], file=file, url=url)

    def clean(self) -> None:
        if bool(self.cleaned_data.get("file")) == bool(self.cleaned_data.get("url")) and not self.errors:
            raise forms.ValidationError(_("Choose a file, or give an address."))


@persona_page
def listing(request: HttpRequest, persona: Persona) -> HttpResponse:
    if "delete" in request.POST:
        doomed = get_object_or_404(persona.documents, pk=number_in(request, "delete"))
        attempt(request, lambda: documents.delete(doomed), gettext_noop("Deleted a document."), persona)
        return go(persona, "knowledge")
    form, done = DocumentForm(persona, submitted(request), request.FILES or None), gettext_noop("She is reading it.")
    if form.is_valid() and attempt(request, lambda: form.give(persona), done, persona, form=form):
        return go(persona, "knowledge")
    hers = paged(request, knowledge.listed().filter(persona=persona).order_by("-pk"))
    return page(request, "memory/knowledge.html", _("Knowledge"), page=hers, form=form)
