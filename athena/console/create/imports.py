"""Importing with a preview; and her lorebooks, avatar and exports."""

from django.contrib import messages
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect
from django.utils.http import content_disposition_header
from django.utils.translation import gettext as _
from django.utils.translation import gettext_noop
from django.views.decorators.http import require_POST

from athena.console import uploads
from athena.console.create.revisions import differences
from athena.console.files import content_of, served
from athena.console.navigation import personas_of
from athena.console.pages import attempt, go, number_in, operator_page, page, persona_page
from athena.core.phrases import translated
from athena.upkeep import persona_files, persona_transfer, soul_rewrite
from personas import services
from personas.errors import AthenaError
from personas.formats import detection, native, records
from personas.lore import sections
from personas.lore_rows import books_of
from personas.models import Persona


@operator_page
@require_POST
def import_(request: HttpRequest) -> HttpResponse:
    try:
        token, files = uploads.held(request)
        found = detection.read_upload(files, pick=request.POST.get("pick", ""))
    except AthenaError as error:
        messages.error(request, translated(str(error)))
        return redirect("console:new")
    shown, made = detection.preview(found), list[Persona]()

    def bring_in() -> Persona:
        slug, who = request.POST.get("slug") or services.free_slug(shown["name"]), request.user.get_username()
        made.append(persona_transfer.bring_in(found, slug=services.check_slug(slug), author=who, operator=who))
        return made[0]

    is_book = found.format == detection.LOREBOOK
    if "confirm" in request.POST and attempt(request, bring_in, gettext_noop("Imported."), detail=found.format):
        uploads.drop(request, token)
        return go(made[0], "lore" if is_book else "chat")
    takers = [each for each in personas_of(request)[0] if is_book or each.name == shown["name"]]
    return page(request, "create/import.html", _("Import"), found=shown, upload=token, is_book=is_book, takers=takers)


@persona_page
def lore(request: HttpRequest, persona: Persona) -> HttpResponse:
    if path := request.POST.get("remove"):
        attempt(
            request,
            lambda: persona_transfer.remove_book(persona, path),
            gettext_noop("Removed a lorebook."),
            persona,
            detail=path,
        )
        return go(persona, "lore")
    return page(
        request,
        "create/lore.html",
        _("Lorebooks"),
        books=books_of(persona).items(),
        sections=sections.split(persona.lore)[1],
    )


@persona_page
def sharing(request: HttpRequest, persona: Persona) -> HttpResponse:
    if picture := request.FILES.get("avatar"):
        attempt(
            request,
            lambda: persona_transfer.set_avatar(persona, str(picture), content_of(picture)),
            gettext_noop("Changed her avatar."),
            persona,
        )
        return go(persona, "sharing")
    return page(
        request,
        "create/sharing.html",
        _("Export"),
        has_avatar=persona.has_avatar,
        never_carried=records.left_behind(has_memories=True),
        not_in_a_card=records.NOT_IN_A_CARD,
    )


@persona_page
def export(request: HttpRequest, persona: Persona) -> HttpResponse:
    kind = request.GET["to"] if request.GET.get("to") in persona_transfer.MEDIA_TYPES else "zip"
    file = persona_transfer.export(persona, kind, with_memories="with_memories" in request.GET)
    return HttpResponse(
        file.content,
        file.media_type,
        headers={"Content-Disposition": content_disposition_header(True, file.name) or ""},
    )


@persona_page
def avatar(request: HttpRequest, persona: Persona) -> HttpResponse:
    return served(request, *services.avatar_of(persona))


@persona_page
def rewrite(request: HttpRequest, persona: Persona) -> HttpResponse:
    soul, base = (
        request.POST.get("soul", "").replace("\r\n", "\n"),
        number_in(request, "base") or persona.revisions.all()[0].number,
    )

    def save() -> None:
        persona_files.edit(
            persona,
            changes={native.SOUL: soul},
            author=request.user.get_username(),
            reason=soul_rewrite.REASON,
            base=base,
        )

    if "save" in request.POST and attempt(request, save, gettext_noop("Saved her files."), persona, detail=native.SOUL):
        return go(persona, "editor")
    try:
        soul = soul_rewrite.rewritten(persona) if "ask" in request.POST else soul
    except AthenaError as error:
        messages.error(request, translated(str(error)))
    changes = differences({native.SOUL: persona.soul}, {native.SOUL: soul}) if soul else []
    return page(request, "create/rewrite.html", _("Rewrite in the first person"), soul=soul, base=base, changes=changes)
