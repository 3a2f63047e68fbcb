from django.http import HttpRequest, HttpResponse
from django.shortcuts import render
from django.utils.translation import gettext as _
from django.utils.translation import gettext_noop
from django.views.decorators.http import require_POST

from athena.console.create.drafts import DraftForm, review
from athena.console.create.revisions import differences
from athena.console.pages import attempt, go, number_in, page, persona_page, submitted
from athena.console.together.turns import in_brief
from athena.mind.turn.rehearsal import rehearsable
from athena.upkeep import persona_files
from personas.models import Persona

TURNS_OFFERED = 12


@persona_page
def editor(request: HttpRequest, persona: Persona) -> HttpResponse:
    form, theirs = DraftForm(persona, submitted(request)), []
    reviewed = review(persona, form.draft())
    if form.is_valid() and not reviewed["errors"]:
        changes, base = form.changes(), form.cleaned_data["base"]

        def save() -> None:
            author, reason = request.user.get_username(), form.cleaned_data["reason"]
            persona_files.edit(
                persona, changes=changes, author=author, reason=reason, base=number_in(request, "over", base)
            )

        if not changes or attempt(
            request, save, gettext_noop("Saved her files."), persona, detail=", ".join(changes), form=form
        ):
            return go(persona, "editor")
        opened = persona_files.revision_of(persona, base).files
        theirs = [each for each in differences(opened, persona.files) if each[0] in changes]

    chosen, offered = number_in(request, "rehearse"), rehearsable(persona)
    turns = offered.filter(pk__in=[chosen, *offered.values_list("pk", flat=True)[:TURNS_OFFERED]])
    return page(
        request,
        "create/editor.html",
        _("Edit %(name)s") % {"name": persona.name},
        form=form,
        theirs=theirs,
        latest=persona.revisions.defer("files").first(),
        turns=in_brief(turns),
        chosen=chosen,
        **reviewed,
    )


@persona_page
@require_POST
def check(request: HttpRequest, persona: Persona) -> HttpResponse:
    form = DraftForm(persona, request.POST)
    is_stale = form.is_valid() and form.cleaned_data["base"] != form.latest
    return render(request, "console/create/review.html", review(persona, form.draft()) | {"is_stale": is_stale})
