"""Watching real channels. Nothing here marks a message as seen."""

from django.db.models import F
from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404
from django.utils.translation import gettext as _

from athena.console.files import served
from athena.console.pages import PAGE_SIZE, number_in, page, persona_page
from athena.console.together.explanations import explained
from channels_app import transcripts
from channels_app.keys import CONSOLE
from channels_app.models import Attachment, Channel, Message
from personas.models import Persona
from personas.presence import presence_of

CHANNELS_LISTED = 30
CONTEXT = 6  # messages shown after the one that was asked for


@persona_page
def everywhere(request: HttpRequest, persona: Persona) -> HttpResponse:
    real = persona.channels.exclude(platform=CONSOLE)
    latest = Message.objects.filter(channel__in=real, position__isnull=False).order_by("-pk")[:PAGE_SIZE]
    return _show(request, persona, None, list(latest.values_list("pk", flat=True))[::-1])


@persona_page
def channel(request: HttpRequest, persona: Persona, pk: int) -> HttpResponse:
    watched = get_object_or_404(persona.channels, pk=pk)
    if first := watched.messages.filter(pk=number_in(request, "after")).first():
        return _show(request, persona, watched, transcripts.after(first, PAGE_SIZE), is_past=True)
    last = watched.messages.filter(pk=number_in(request, "before")).first()
    return _show(request, persona, watched, transcripts.before(watched, last, PAGE_SIZE), is_past=last is not None)


@persona_page
def message(request: HttpRequest, persona: Persona, pk: int) -> HttpResponse:
    found = get_object_or_404(Message.objects.select_related("channel"), channel__persona=persona, pk=pk)
    around = [
        *transcripts.before(found.channel, found, PAGE_SIZE - CONTEXT - 1),
        pk,
        *transcripts.after(found, CONTEXT),
    ]
    return _show(request, persona, found.channel, around, is_past=True, marked=pk)


@persona_page
def picture(request: HttpRequest, persona: Persona, pk: int) -> HttpResponse:
    kept = get_object_or_404(Attachment, message__channel__persona=persona, pk=pk, content__isnull=False)
    return served(request, kept.content, kept.media_type)


def _show(
    request: HttpRequest, persona: Persona, watched: Channel | None, ids: list[int], **context: object
) -> HttpResponse:
    channels = persona.channels.exclude(platform=CONSOLE).order_by(F("last_message_at").desc(nulls_last=True))
    return page(
        request,
        "together/live.html",
        str(watched or _("Live channels")),
        channel=watched,
        channels=channels[:CHANNELS_LISTED],
        lines=explained(ids, presence_of(persona.pk)),
        has_earlier=watched is not None and (len(ids) >= PAGE_SIZE - CONTEXT or "after" in request.GET),
        **context,
    )
