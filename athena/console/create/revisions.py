from collections.abc import Mapping

from django.http import HttpRequest, HttpResponse
from django.utils.translation import gettext as _
from django.utils.translation import gettext_noop

from athena.console.pages import attempt, go, number_in, page, paged, persona_page
from athena.upkeep import persona_files
from personas.evolution import soul_diff
from personas.formats.native import TEXT_FILES
from personas.models import Persona


def differences(before: Mapping[str, str], after: Mapping[str, str]) -> list[tuple[str, list[str]]]:
    diffs = ((path, soul_diff(before.get(path, ""), after.get(path, ""))) for path in TEXT_FILES)
    return [(path, diff.splitlines()) for path, diff in diffs if diff]


@persona_page
def listing(request: HttpRequest, persona: Persona) -> HttpResponse:
    return page(request, "create/revisions.html", _("Revisions"), page=paged(request, persona.revisions.defer("files")))


@persona_page
def revision(request: HttpRequest, persona: Persona, number: int) -> HttpResponse:
    found = persona_files.revision_of(persona, number)
    if request.method == "POST":
        author, base, done = (
            request.user.get_username(),
            number_in(request, "base"),
            gettext_noop("Rolled her files back."),
        )
        if attempt(
            request, lambda: persona_files.restore(found, author=author, base=base), done, persona, detail=f"#{number}"
        ):
            return go(persona, "revisions")
    earlier = persona.revisions.filter(number__lt=number).values_list("files", flat=True).first()
    return page(
        request,
        "create/revision.html",
        _("Revision %(number)s") % {"number": number},
        revision=found,
        latest=persona.revisions.values_list("number", flat=True)[0],
        changed=differences(earlier or {}, found.files),
        undone=differences(persona.files, found.files),
    )
