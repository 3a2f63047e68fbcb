"""`validate`, with a link to each thing that it found and what to do about it."""

from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect
from django.urls import reverse
from django.utils.translation import gettext_lazy as _
from django.utils.translation import gettext_noop

from athena.console.pages import attempt, operator_page, page
from athena.upkeep import chores
from athena.upkeep.models import Chore
from athena.upkeep.validation import Fault

_PAGES = {"memory": "memory", "file": "memory", "message": "message", "work": "gallery-work"}
_ADVICE = {
    "settings": _("Correct the file. Until then, its last valid version is used where there is one."),
    "memory": _("She may bring these up in the wrong chats. Forget them, or restore a backup."),
    "message": _("She may bring these up in the wrong chats. Forget them, or restore a backup."),
    "vector": _("Recall by meaning may fail. Changing the embedding model makes every vector again."),
    "file": _("She cannot read them. Put them back from a backup, or forget them."),
    "work": _("They are damaged. Delete them, or restore a backup."),
}


@operator_page
def validation(request: HttpRequest) -> HttpResponse:
    if request.method == "POST":
        chore = Chore(kind=Chore.Kind.VALIDATION)
        attempt(request, lambda: chores.start(chore) and None, gettext_noop("Asked for a validation."))
        return redirect("console:validation")
    last = chores.latest(Chore.Kind.VALIDATION)
    found = [Fault(**each) for each in last.result.get("findings", [])] if last else []
    rows = [(each, _ADVICE[each.subject], _links(each)) for each in found]
    return page(request, "settings/validation.html", _("Validation"), chore=last, findings=rows)


def _links(finding: Fault) -> list[tuple[object, str]]:
    name = _PAGES.get(finding.subject)
    return [(pk, reverse(f"console:{name}", args=[finding.slug, pk])) for pk in finding.examples] if name else []
