"""Choosing her voice, and hearing it."""

import base64

from django import forms
from django.http import HttpRequest, HttpResponse
from django.utils.translation import gettext_lazy as _

from athena.console.forms import Form
from athena.console.pages import go, page, persona_page, submitted
from athena.console.settings.options import save
from athena.core.phrases import translated
from athena.llm.models import ServiceKind
from athena.tools.services.catalogue import stored
from athena.tools.voice import synthesis
from personas.config import options_for
from personas.errors import AthenaError
from personas.models import Persona


class VoiceForm(Form):
    voice = forms.ChoiceField(label=_("Voice"))
    voice_is_locked = forms.BooleanField(label=_("She may not choose another herself"), required=False)
    text = forms.CharField(label=_("Words to try"), max_length=synthesis.LONGEST, required=False)


@persona_page
def voice(request: HttpRequest, persona: Persona) -> HttpResponse:
    service, options, sample = stored(ServiceKind.SPEECH), options_for(persona.pk), ""
    initial = {"voice": synthesis.voice_of(service, options), "voice_is_locked": options.voice_is_locked}
    form = VoiceForm(submitted(request), initial=initial | {"text": persona.name})
    form.fields["voice"].choices = [(each, each) for each in service.voices]  # type: ignore[attr-defined]
    if form.is_valid() and "listen" in request.POST:
        try:
            sound = synthesis.sample(persona, form.cleaned_data["text"] or persona.name, form.cleaned_data["voice"])
            sample = f"data:{sound.media_type};base64,{base64.b64encode(sound.content or b'').decode()}"
        except AthenaError as error:
            form.add_error(None, translated(str(error)))
    elif form.is_valid() and save(request, persona, {name: form.cleaned_data[name] for name in initial}, form):
        return go(persona, "voice")
    context = {"service": service, "hearing": stored(ServiceKind.TRANSCRIPTION), "form": form, "sample": sample}
    return page(request, "create/voice.html", _("Voice"), **context)
