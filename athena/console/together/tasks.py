"""The archive of her delegated tasks."""

from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404
from django.utils.translation import gettext as _
from django.utils.translation import gettext_noop

from athena.console.pages import attempt, go, page, paged, persona_page
from athena.tools import jobs
from athena.tools.delegation import archive
from athena.tools.models import DelegatedTask, Work
from personas.config import options_for
from personas.models import Persona


@persona_page
def listing(request: HttpRequest, persona: Persona) -> HttpResponse:
    tasks = DelegatedTask.objects.filter(persona=persona).select_related("brief__channel").defer("report")
    used, options = archive.fullness(persona.pk), options_for(persona.pk)
    return page(request, "together/tasks.html", _("Tasks"), page=paged(request, tasks), used=used, options=options)


@persona_page
def task(request: HttpRequest, persona: Persona, pk: int) -> HttpResponse:
    found = get_object_or_404(
        DelegatedTask.objects.select_related("brief__channel", "asker", "turn"), persona=persona, pk=pk
    )
    if request.POST:
        return go(persona, "tasks") if is_deleted(request, found) else go(persona, "task", pk)
    calls = found.turn.tool_calls.defer("result") if found.turn else []
    return page(
        request, "together/task.html", _("Task %(id)s") % {"id": pk}, job=found, calls=calls, files=found.files.all()
    )


def is_deleted(request: HttpRequest, job: DelegatedTask | Work) -> bool:
    """Cancels or deletes it, as the form asks."""
    if "cancel" in request.POST:
        attempt(request, lambda: jobs.cancel(job), gettext_noop("Cancelled."), job.persona, detail=str(job))
    done = gettext_noop("Deleted.")
    return "delete" in request.POST and attempt(request, lambda: jobs.delete(job), done, job.persona, detail=str(job))
