"""Her settings, stickers, appearance, revisions, accounts and documents, into her folder and out of it."""

import hashlib

from athena.core import pictures
from athena.mind import switches
from athena.mind.models import Switch
from athena.tools.models import Appearance
from athena.tools.pictures import appearance, stickers
from athena.upkeep import configuration, knowledge
from channels_app import media
from channels_app.models import Account
from memory.knowledge import documents
from personas import services
from personas.config import own_values
from personas.formats import json_files, native, records
from personas.formats.records import Belongings, Records
from personas.models import Persona, SoulRevision


def write(persona: Persona, *, with_limited_documents: bool) -> dict[str, bytes]:
    files: dict[str, bytes] = {}

    def picture(content: bytes | memoryview) -> str:
        name = media.file_name(hashlib.sha256(content).hexdigest()[:16], pictures.type_of(bytes(content)))
        files[records.PICTURES + name] = bytes(content)
        return name

    given = persona.documents.filter(**{} if with_limited_documents else {"channels": None}).order_by("pk")
    switched_off = Switch.objects.filter(persona=persona, channel=None, is_on=False)
    hers = {
        "settings": {key: value for key, value in own_values(persona).items() if key not in records.LOCAL_SETTINGS},
        "switched_off": sorted(switched_off.values_list("subject", flat=True)),
        "stickers": [
            {"description": each.description, "picture": picture(each.content)} for each in persona.stickers.all()
        ],
        "appearances": [
            {name: getattr(each, name) for name in ("number", "description", "author", "created_at")}
            | {"picture": picture(each.reference) if each.reference else None}
            for each in persona.appearances.reverse()
        ],
        "revisions": list(persona.revisions.reverse().values(*records.RevisionRecord.model_fields)),
        "accounts": list(persona.accounts.values(*records.AccountRecord.model_fields)),
        "documents": [
            {"name": each.name, "channels": each.channels, "passages": passages}
            for each in given
            if (passages := list(each.passages.order_by("pk").values_list("text", flat=True)))
        ],
    }
    return files | {records.BELONGINGS: json_files.dump(Belongings.model_validate(hers).model_dump(mode="json"))}


def load(persona: Persona, found: Records, *, is_new: bool, author: str) -> None:
    """A persona who is here already keeps her own history, and whatever the records do not name."""
    hers = found.belongings
    configuration.configure(
        persona, {key: value for key, value in hers.settings.items() if key not in records.LOCAL_SETTINGS}
    )
    for subject in hers.switched_off:
        switches.flip(subject, persona=persona, channel=None, is_on=False)
    for sticker in hers.stickers:
        content = found.picture(sticker.picture)
        if twin := persona.stickers.filter(sha256=hashlib.sha256(content).hexdigest()).first():
            stickers.describe(twin, sticker.description)
        else:
            stickers.add(persona, content, sticker.description)
    _load_appearances(persona, found, author)
    if is_new and hers.revisions:
        _load_revisions(persona, hers.revisions)
    for account in hers.accounts:
        if not persona.accounts.filter(**account.model_dump()).exists():
            (made := Account(persona=persona, **account.model_dump())).full_clean()
            made.save()
    for document in hers.documents:
        stored = persona.documents.get_or_create(name=document.name, defaults={"channels": []})[0]
        limit = None if document.channels is None else knowledge.as_limit(document.channels) or []
        documents.fill(stored, document.passages, limit)


def _load_appearances(persona: Persona, found: Records, author: str) -> None:
    latest = persona.appearances.first()
    for each in found.belongings.appearances[-1 if latest else -appearance.VERSIONS_KEPT :]:
        if reference := found.picture(each.picture) if each.picture else None:
            pictures.type_of(reference)
        if latest and (latest.description, bytes(latest.reference or b"")) == (each.description, reference or b""):
            return
        old = Appearance(persona=persona, description=each.description, reference=reference)
        made = appearance.restore(old, author=author if latest else each.author)
        if not latest:
            persona.appearances.filter(pk=made.pk).update(number=each.number, created_at=each.created_at)


def _load_revisions(persona: Persona, revisions: list[records.RevisionRecord]) -> None:
    """Files that were edited after the export follow them, as the newest revision."""
    imported = persona.revisions.get()
    imported.delete()
    for each in revisions:
        native.parse(each.files, fallback_name=persona.name)
        made = SoulRevision.objects.create(persona=persona, **each.model_dump())
        SoulRevision.objects.filter(pk=made.pk).update(created_at=each.created_at)
    persona.files = revisions[-1].files
    if services.as_folder(persona).texts == imported.files:  # an export adds her soul's history to them
        persona.save(update_fields=["files"])
    else:
        persona.files = imported.files
        imported.number = revisions[-1].number + 1
        imported.save()
