"""Her pictures and videos."""

from django import forms
from django.db.models import F, QuerySet
from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404
from django.utils.translation import gettext, gettext_noop
from django.utils.translation import gettext_lazy as _

from athena.console.connect.switch_forms import CHANNELS_OFFERED
from athena.console.files import served
from athena.console.forms import Form, Text, text_area
from athena.console.pages import attempt, go, number_in, page, paged, persona_page, submitted
from athena.console.together.tasks import is_deleted
from athena.tools.models import Service, Work
from athena.tools.pictures import gallery
from personas.config import options_for
from personas.models import Persona

_KINDS = {"image": _("Picture"), "video": _("Video")}


class OrderForm(Form):
    kind = forms.ChoiceField(label=_("Kind"), choices=_KINDS)
    prompt = Text(label=_("What it shows"), max_length=gallery.LONGEST_PROMPT, widget=text_area())
    shows_her = forms.BooleanField(label=_("She is in it"), required=False)


def _works(persona: Persona) -> QuerySet[Work]:
    return Work.objects.filter(persona=persona).select_related("brief__channel").defer("content")


@persona_page
def listing(request: HttpRequest, persona: Persona) -> HttpResponse:
    form, done = OrderForm(submitted(request)), gettext_noop("Asked for a picture or video.")
    if form.is_valid() and attempt(
        request, lambda: gallery.order_as_operator(persona, **form.cleaned_data), done, form=form
    ):
        return go(persona, "gallery")
    context = {"size": gallery.size_of(persona.pk), "capacity": options_for(persona.pk).gallery_mib << 20}
    context |= {"can_make": Service.objects.filter(kind__in=_KINDS, is_enabled=True).exists()}
    return page(
        request, "create/gallery.html", _("Gallery"), page=paged(request, _works(persona)), form=form, **context
    )


@persona_page
def work(request: HttpRequest, persona: Persona, pk: int) -> HttpResponse:
    found = get_object_or_404(_works(persona), pk=pk)
    if "send" in request.POST:
        channel = get_object_or_404(persona.channels, pk=number_in(request, "channel"))
        attempt(
            request, lambda: gallery.send_as_operator(found, channel), gettext_noop("Sent a picture or video."), found
        )
    if request.POST:
        return go(persona, "gallery") if is_deleted(request, found) else go(persona, "gallery-work", pk)
    return page(
        request,
        "create/work.html",
        gettext("Work %(id)s") % {"id": pk},
        job=found,
        deliveries=found.deliveries.select_related("message__channel"),
        channels=persona.channels.order_by(F("last_message_at").desc(nulls_last=True))[:CHANNELS_OFFERED],
    )


@persona_page
def content(request: HttpRequest, persona: Persona, pk: int) -> HttpResponse:
    found = get_object_or_404(_works(persona), pk=pk)
    return served(request, found.content, found.media_type)
