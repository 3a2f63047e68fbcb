"""Long work and how far it has got."""

from django.db.models import F
from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404
from django.utils.translation import gettext_lazy as _
from django.utils.translation import gettext_noop

from athena.console.pages import attempt, go, number_in, page, paged, persona_page
from athena.upkeep import operation_kinds, operations
from athena.upkeep.models import Operation
from memory.search import vectors
from personas.models import Persona
from personas.presence import presence_of

CHANNELS_SHOWN = 20
_KINDS = {
    operation_kinds.HISTORY: _("Importing history"),
    operation_kinds.UNDO_IMPORT: _("Undoing an import"),
    operation_kinds.KNOWLEDGE: _("Reading a document"),
    operation_kinds.FORGET: _("Forgetting"),
    operation_kinds.CONSOLIDATE: _("Thinking back"),
    operation_kinds.EVALUATE: _("Evaluation"),
}
_COUNTS = {
    "added": _("added"),
    "corrected": _("given another speaker"),
    "skipped": _("skipped"),
    "messages": _("messages"),
    "her_replies": _("her replies"),
    "memories": _("memories"),
    "traces": _("traces"),
    "people": _("people"),
    "channels": _("channels"),
    "passes": _("passes"),
}


@persona_page
def work(request: HttpRequest, persona: Persona) -> HttpResponse:
    if request.method == "POST":
        channel = get_object_or_404(persona.channels, pk=number_in(request, "channel"))
        wish, done = {"channel": str(channel.key), "passes": 1}, gettext_noop("Asked her to think back.")
        attempt(request, lambda: operations.start(persona, operation_kinds.CONSOLIDATE, wish), done, channel)
        return go(persona, "work")
    found = paged(request, Operation.objects.filter(persona=persona).defer("request"))
    channels = persona.channels.filter(last_position__gt=0).select_related("cursor")
    return page(
        request,
        "memory/work.html",
        _("Work"),
        page=found,
        operations=[(each, _KINDS.get(each.kind, each.kind), _counts(each)) for each in found.rows],
        vectors=vectors.progress(persona.pk),
        channels=channels.order_by(F("last_message_at").desc(nulls_last=True))[:CHANNELS_SHOWN],
        presence=presence_of(persona.pk),
    )


def _counts(operation: Operation) -> list[tuple[object, int]]:
    found = ((label, operation.result.get(name)) for name, label in _COUNTS.items())
    return [(label, sum(count.values()) if isinstance(count, dict) else count) for label, count in found if count]
