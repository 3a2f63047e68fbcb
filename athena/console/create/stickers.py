from functools import partial
from pathlib import PurePath

from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect
from django.utils.translation import gettext as _
from django.utils.translation import gettext_noop

from athena.console.files import content_of, served
from athena.console.pages import attempt, number_in, page, paged, persona_page
from athena.core.phrases import phrase
from athena.core.text import storable
from athena.tools.pictures import stickers
from personas.errors import AthenaError
from personas.models import Persona


@persona_page
def library(request: HttpRequest, persona: Persona) -> HttpResponse:
    if not request.POST:
        shown = paged(request, persona.stickers.defer("content", "vector").order_by("-pk"))
        offers, largest = stickers.offers_to(persona)[:24], stickers.MAX_BYTES >> 20
        return page(request, "create/stickers.html", _("Stickers"), page=shown, offers=offers, largest=largest)
    description = storable(request.POST.get("description", ""))
    if pk := number_in(request, "sticker"):
        sticker = get_object_or_404(persona.stickers, pk=pk)
        change = sticker.delete if "delete" in request.POST else partial(stickers.describe, sticker, description)
        attempt(request, change, gettext_noop("Changed her stickers."), persona)
    if pk := number_in(request, "offer"):
        offer = get_object_or_404(stickers.offers_to(persona), pk=pk)
        answer = partial(stickers.answer_offer, offer, None if "delete" in request.POST else description)
        attempt(request, answer, gettext_noop("Changed her stickers."), persona)
    for upload in request.FILES.getlist("files"):
        attempt(request, partial(_add, persona, upload, description), gettext_noop("Added a sticker."), persona)
    return redirect(request.get_full_path())


def _add(persona: Persona, upload: object, description: str) -> None:
    name = str(upload)
    try:
        stickers.add(
            persona, content_of(upload, stickers.MAX_BYTES), description or PurePath(name).stem.replace("_", " ")
        )
    except AthenaError as error:
        raise AthenaError(phrase("{}: {}", name, error)) from None


@persona_page
def content(request: HttpRequest, persona: Persona, pk: int) -> HttpResponse:
    sticker = get_object_or_404(persona.stickers, pk=pk)
    return served(request, sticker.content, sticker.media_type)
