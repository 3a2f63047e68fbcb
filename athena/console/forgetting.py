"""The page that shows what a forgetting would erase, and then asks."""

from dataclasses import asdict

from django.contrib import messages
from django.contrib.admin.models import LogEntry
from django.contrib.contenttypes.models import ContentType
from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect
from django.urls import reverse
from django.utils.html import format_html

from athena.console.pages import operator_page, page
from athena.upkeep import jobs, operations
from channels_app.models import Channel, Message, Person
from memory.forgetting import service
from memory.forgetting.erasers import Eraser
from memory.forgetting.plan import Plan
from memory.forgetting.targets import Target
from memory.models import Memory
from personas.errors import AthenaError
from personas.models import Persona


def forget_link(row: Message | Channel | Person) -> str:
    what = type(row).__name__.lower()
    url = reverse("console:forget", args=[what, row.pk])
    return format_html('<a class="link" href="{}">Forget this {}…</a>', url, what)


def _target(what: str, pk: int) -> tuple[Persona, Target, object]:
    if what == "message":
        message = get_object_or_404(Message, pk=pk)
        return message.channel.persona, Target(str(message.channel.key), [message.external_id]), message
    if what == "channel":
        channel = get_object_or_404(Channel, pk=pk)
        return channel.persona, Target(str(channel.key), whole_channel=True), channel
    if what == "person":
        person = get_object_or_404(Person, pk=pk)
        return person.persona, Target(person=str(person.identities.first())), person
    memory = get_object_or_404(Memory, pk=pk)
    return memory.persona, Target(memories=[pk]), memory


@operator_page
def forget(request: HttpRequest, what: str, pk: str) -> HttpResponse:
    persona, target, row = _target(what, int(pk))
    try:
        plan = service.preview(persona, target)
    except AthenaError as error:
        return page(request, "document.html", "Forget", problem=str(error))
    if request.method == "POST":
        operations.start(persona, jobs.FORGET, asdict(target))
        messages.success(request, f"{persona.name} is forgetting it.")
        return redirect("admin:upkeep_operation_changelist")
    return page(request, "forget.html", f"Forget this {what}", row=row, what=what, plan=service.describe(plan))


class AdminLogEraser(Eraser):
    """The admin's history of edits keeps the name of whatever was edited."""

    def erase(self, plan: Plan) -> None:
        for model, ids in ((Person, plan.people), (Channel, plan.channels)):
            edits = LogEntry.objects.filter(content_type=ContentType.objects.get_for_model(model))
            edits.filter(object_id__in=map(str, ids)).update(object_repr="(forgotten)")
