"""The page that shows what a forgetting would erase, and then asks."""

from dataclasses import asdict

from django.db.models import Model
from django.http import Http404, HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404
from django.utils.translation import gettext_lazy as _
from django.utils.translation import gettext_noop

from athena.console.pages import attempt, go, page, persona_page, refusal
from athena.core.phrases import translated
from athena.upkeep import operation_kinds, operations
from channels_app.models import Message
from memory.forgetting import service
from memory.forgetting.targets import Target
from memory.models import Memory
from personas.errors import Invalid
from personas.models import Persona

_TITLES = {
    "message": _("Forget this message?"),
    "channel": _("Forget this channel?"),
    "person": _("Forget this person?"),
    "memory": _("Forget this memory?"),
}
_KINDS = {"message": _("Message"), "her reply": _("Her reply")} | dict(Memory.Kind.choices)


def _target(persona: Persona, what: str, pk: int) -> tuple[Target, Model]:
    if what == "message":
        message = get_object_or_404(Message, channel__persona=persona, pk=pk)
        return Target(str(message.channel.key), [message.external_id]), message
    if what == "channel":
        channel = get_object_or_404(persona.channels, pk=pk)
        return Target(str(channel.key), whole_channel=True), channel
    if what == "person":
        person = get_object_or_404(persona.people, pk=pk)
        return Target(person=str(person.identities.first())), person
    if what == "memory":
        return Target(memories=[pk]), get_object_or_404(persona.memories, pk=pk)
    raise Http404


@persona_page
def forget(request: HttpRequest, persona: Persona, what: str, pk: int) -> HttpResponse:
    target, row = _target(persona, what, pk)
    if request.POST.get("sure"):
        done = gettext_noop("Asked her to forget. The receipt is under Work.")
        attempt(
            request,
            lambda: operations.start(persona, operation_kinds.FORGET, asdict(target)),
            done,
            persona,
            detail=what,
        )
        return go(persona, "work")
    try:
        plan = service.describe(service.preview(persona, target))
    except Invalid as error:
        return refusal(request, 409, str(_TITLES[what]), translated(error.cause))
    return page(
        request,
        "memory/forget.html",
        _TITLES[what],
        row=row,
        what=what,
        plan=plan,
        memories=sum(plan["memories"].values()),
        examples=[(_KINDS[each["kind"]], each["text"]) for each in plan["examples"]],
    )
