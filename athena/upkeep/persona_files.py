"""Changing a persona's files, and with them the memories that those files hold."""

from collections.abc import Mapping

from django.db import transaction

from memory.authored import replace_authored
from memory.forgetting.service import forget_everything
from personas import services
from personas.database import lock_until_commit
from personas.errors import Conflict
from personas.formats import native
from personas.formats.folder import Folder
from personas.formats.native import ParsedPersona
from personas.models import Persona, SoulRevision


@transaction.atomic
def create(*, slug: str, files: Mapping[str, str], author: str, reason: str = "") -> Persona:
    lock_until_commit(f"persona {slug}")
    if Persona.objects.filter(slug=services.check_slug(slug)).exists():
        raise Conflict(f"There is already a persona {slug!r}.")
    persona, reason = Persona(slug=slug), reason or "Created"
    replace_authored(persona, services.save_files(persona=persona, files=files, author=author, reason=reason))
    return persona


@transaction.atomic
def edit(persona: Persona, *, changes: Mapping[str, str], author: str, reason: str = "") -> ParsedPersona:
    """Files that are not named stay as they are."""
    before = Persona.objects.select_for_update(no_key=True).get(pk=persona.pk).files
    parsed = services.save_files(persona=persona, files={**before, **changes}, author=author, reason=reason)
    if any(before.get(path) != persona.files.get(path) for path in native.TEXT_FILES if path != native.SOUL):
        replace_authored(persona, parsed)
    return parsed


@transaction.atomic
def import_folder(
    folder: Folder, *, slug: str, author: str, reason: str = "Imported", replace: bool = False
) -> Persona:
    """Importing her again makes a new revision. Overwriting someone else takes `replace`."""
    name = native.parse(folder.texts, fallback_name=slug).name
    persona = Persona.objects.filter(slug=slug).first()
    if persona is None:
        persona = create(slug=slug, files=folder.texts, author=author, reason=reason)
    elif persona.name == name or replace:
        replace_authored(
            persona, services.save_files(persona=persona, files=folder.texts, author=author, reason=reason)
        )
    else:
        raise Conflict(f"{slug!r} is {persona.name}, and this is {name}. Choose another --slug, or add --replace.")
    services.save_attachments(persona=persona, files=folder.others)
    return persona


def restore(revision: SoulRevision, *, author: str) -> None:
    emptied = dict.fromkeys(revision.persona.files, "")
    edit(
        revision.persona, changes=emptied | revision.files, author=author, reason=f"Back to revision {revision.number}"
    )


@transaction.atomic
def delete(persona: Persona) -> None:
    """Her chats are forgotten first, because stored prompts and the files that she wrote would outlive her rows."""
    forget_everything(persona.pk)
    persona.delete()
