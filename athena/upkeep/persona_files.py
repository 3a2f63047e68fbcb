"""Changing a persona's files, and with them the memories that those files hold."""

from collections.abc import Mapping

from django.db import transaction

from athena.core.database import lock_until_commit
from athena.core.phrases import phrase
from memory.authored import replace_authored
from personas import services
from personas.errors import Conflict, NotFound
from personas.formats import native
from personas.formats.folder import Folder
from personas.formats.native import ParsedPersona
from personas.lore_rows import replace_entries
from personas.models import Persona, SoulRevision


@transaction.atomic
def create(*, slug: str, files: Mapping[str, str], author: str, reason: str = "", name: str = "") -> Persona:
    lock_until_commit(f"persona {slug}")
    if Persona.objects.filter(slug=services.check_slug(slug)).exists():
        raise Conflict(phrase("There is already a persona {!r}.", slug))
    persona, reason = Persona(slug=slug, name=name), reason or phrase("Created")
    replace_authored(persona, services.save_files(persona=persona, files=files, author=author, reason=reason))
    return persona


@transaction.atomic
def edit(
    persona: Persona, *, changes: Mapping[str, str], author: str, reason: str = "", base: int | None = None
) -> ParsedPersona:
    """Files that are not named stay as they are. `base` is the revision that the changes were made to."""
    before = Persona.objects.select_for_update(no_key=True).get(pk=persona.pk).files
    if base is not None:
        seen = revision_of(persona, base).files
        if lost := [path for path, text in changes.items() if before.get(path, "") not in (seen.get(path, ""), text)]:
            raise Conflict(phrase("Someone else has changed {} since revision {}.", ", ".join(lost), base))
    parsed = services.save_files(persona=persona, files={**before, **changes}, author=author, reason=reason)
    if any(before.get(path) != persona.files.get(path) for path in native.TEXT_FILES if path != native.SOUL):
        replace_authored(persona, parsed)
    return parsed


@transaction.atomic
def create_from(folder: Folder, *, slug: str, author: str, reason: str, name: str = "") -> Persona:
    persona = create(slug=slug, files=folder.texts, author=author, reason=reason, name=name)
    services.save_attachments(persona=persona, files=folder.others)
    return persona


@transaction.atomic
def import_folder(
    folder: Folder, *, slug: str, author: str, reason: str = phrase("Imported"), replace: bool = False, name: str = ""
) -> Persona:
    """Importing her again makes a new revision. Overwriting someone else takes `replace`. `name` is a fallback."""
    name = native.parse(folder.texts, fallback_name=name or slug).name
    persona = Persona.objects.filter(slug=slug).first()
    if persona is None:
        return create_from(folder, slug=slug, author=author, reason=reason, name=name)
    if persona.name != name and not replace:
        raise Conflict(f"{slug!r} is {persona.name}, and this is {name}. Choose another --slug, or add --replace.")
    if persona.name != name:  # someone else's lorebooks and face must not stay
        persona.attachments.all().delete()
        Persona.objects.filter(pk=persona.pk).update(has_avatar=False)
        replace_entries(persona)
    replace_authored(persona, services.save_files(persona=persona, files=folder.texts, author=author, reason=reason))
    services.save_attachments(persona=persona, files=folder.others)
    return persona


def revision_of(persona: Persona, number: int) -> SoulRevision:
    revision = persona.revisions.filter(number=number).first()
    if revision is None:
        raise NotFound(f"There is no revision {number}.")
    return revision


def restore(revision: SoulRevision, *, author: str, base: int | None = None) -> None:
    changes = dict.fromkeys(revision.persona.files, "") | revision.files
    edit(
        revision.persona,
        changes=changes,
        author=author,
        reason=phrase("Back to revision {}", revision.number),
        base=base,
    )
