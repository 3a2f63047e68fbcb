"""Reading her memories."""

from django.db.models import Q
from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404
from django.utils.translation import gettext as _

from athena.console.memory.memory_forms import ADDABLE, FIELDS
from athena.console.pages import page, paged, persona_page
from memory import store
from memory.models import Memory
from personas.models import Persona

SOURCES_SHOWN = 200
Kind = Memory.Kind


@persona_page
def timeline(request: HttpRequest, persona: Persona) -> HttpResponse:
    empty = _("She keeps episodes when she thinks back over a chat: in her sleep, or once it has gone quiet.")
    return _show(request, persona, _("Timeline"), Kind.EPISODE, empty)


@persona_page
def deep(request: HttpRequest, persona: Persona) -> HttpResponse:
    empty = _("A deep memory is something that moved her. She decides which those are when she thinks back.")
    return _show(request, persona, _("Deep memories"), Kind.DEEP, empty)


@persona_page
def diary(request: HttpRequest, persona: Persona) -> HttpResponse:
    return _show(request, persona, _("Diary"), Kind.DIARY, _("She writes her diary in the evening."))


@persona_page
def everything(request: HttpRequest, persona: Persona) -> HttpResponse:
    empty = _("No memory matches. Search finds messages too, and goes by meaning.")
    return _show(request, persona, _("Everything she keeps"), request.GET.get("kind", ""), empty, kinds=Kind.choices)


def _show(request: HttpRequest, persona: Persona, title: str, kind: str, empty: str, **context: object) -> HttpResponse:
    words = request.GET.get("q", "").strip()
    memories = persona.memories.filter(
        Q(kind=kind) if kind else ~Q(kind__in=[Kind.DOING, Kind.PASSAGE]), Q(text__icontains=words) if words else Q()
    )
    # What her files hold happened before any chat.
    found = paged(request, memories.order_by("is_authored", "-happened_at", "-pk").only("persona"))
    return page(
        request,
        "memory/list.html",
        title,
        page=found,
        memories=store.load([each.pk for each in found.rows]),
        kind=kind,
        words=words,
        empty=empty,
        addable=kind if kind in ADDABLE else Kind.FACT,
        **context,
    )


@persona_page
def detail(request: HttpRequest, persona: Persona, pk: int) -> HttpResponse:
    found = get_object_or_404(store.with_layers(persona.memories.select_related("person")), pk=pk)
    shared = {name: getattr(found, name) for name in ("id", "kind", "text", "origins", "created_at", "updated_at")}
    return page(
        request,
        "memory/detail.html",
        found.get_kind_display(),
        memory=store.in_its_layer(found),
        person=found.person,
        raw=shared | store.fields_of_its_layer(found),
        origins=persona.channels.filter(pk__in=found.origins),
        sources=found.sources.select_related("channel").order_by("time", "pk")[:SOURCES_SHOWN],
        is_correctable=found.kind in FIELDS,
    )
