"""A persona's arrival from any format, and her leaving in ours or as a card."""

from dataclasses import dataclass
from typing import Any

from django.db import transaction

from athena.core.phrases import phrase
from athena.upkeep import imported_models, persona_files
from athena.upkeep.records import belongings, learned
from channels_app import chats, people
from channels_app.keys import CONSOLE, Key
from channels_app.models import Channel, Role
from memory import store
from memory.models import Episode
from personas import services
from personas.errors import Conflict, Invalid, NotFound
from personas.formats import archive, detection, json_files, records
from personas.formats.folder import AVATAR, Folder, books_in, is_avatar
from personas.formats.foreign import card_export
from personas.formats.foreign.converted import Converted
from personas.formats.png import as_avatar
from personas.lore_rows import replace_entries
from personas.models import Persona

OPERATOR = "operator"  # whom `login-link` signs in
MEDIA_TYPES = {"zip": "application/zip", "png": "image/png", "json": "application/json"}


@dataclass(frozen=True)
class Exported:
    name: str
    media_type: str
    content: bytes


@transaction.atomic
def bring_in(found: Converted, *, slug: str, author: str, replace: bool = False, operator: str = OPERATOR) -> Persona:
    """A lorebook is added to the persona who has that slug, if there is one."""
    if found.format == detection.LOREBOOK and (persona := Persona.objects.filter(slug=slug).first()):
        services.save_attachments(persona=persona, files=found.folder.others)
        return persona
    is_new = not Persona.objects.filter(slug=slug).exists()
    persona = persona_files.import_folder(found.folder, slug=slug, author=author, replace=replace, name=found.name)
    if found.records:
        belongings.load(persona, found.records, is_new=is_new, author=author)
        if found.records.tables:
            learned.load(persona, found.records)
    imported_models.route_to(persona, found.providers)
    if found.private_notes:
        _remember_privately(persona, Key(CONSOLE, operator), found.private_notes)
    return persona


@transaction.atomic
def remove_book(persona: Persona, path: str) -> None:
    if not (books_in({path: b""}) and persona.attachments.filter(path=path).delete()[0]):
        raise NotFound(f"She has no lorebook {path!r}.")
    replace_entries(persona)


@transaction.atomic
def set_avatar(persona: Persona, file: str, content: bytes) -> None:
    persona.attachments.filter(path__in=filter(is_avatar, persona.attachments.values_list("path", flat=True))).delete()
    services.save_attachments(persona=persona, files={AVATAR: as_avatar(content, file=file)})


def as_folder(persona: Persona, *, with_memories: bool = False) -> Folder:
    hers, kept = services.as_folder(persona), belongings.write(persona, with_limited_documents=with_memories)
    if with_memories:
        kept |= learned.write(persona)
    if len(kept) > records.MAX_FILES or sum(map(len, kept.values())) > records.MAX_BYTES:
        raise Conflict(
            phrase(
                "Her records are over {} MiB, which an import refuses. Move her with a backup.", records.MAX_BYTES >> 20
            )
        )
    readable = {detection.LEARNED: json_files.dump(_learned(persona))} if with_memories else {}
    return Folder(hers.texts, hers.others | kept | readable)


def not_carried(kind: str, *, with_memories: bool) -> list[str]:
    if kind in ("png", "json"):
        return records.left_behind_by_a_card()
    return records.left_behind(has_memories=with_memories)


def export(persona: Persona, kind: str, *, with_memories: bool = False) -> Exported:
    if kind not in MEDIA_TYPES:
        raise Invalid(f"Must be one of: {', '.join(MEDIA_TYPES)}.", field="as")
    if kind == "zip":
        content = archive.write_zip(as_folder(persona, with_memories=with_memories), top=persona.slug)
    else:
        write = card_export.as_png if kind == "png" else card_export.as_json
        folder = Folder(persona.files, services.as_folder(persona).others)
        content = write(folder, persona.name, more={"memories": _learned(persona)} if with_memories else {})
    return Exported(f"{persona.slug}.{kind}", MEDIA_TYPES[kind], content)


def _learned(persona: Persona) -> list[dict[str, Any]]:
    memories = persona.memories.filter(is_authored=False, kind__in=store.CONSOLIDATED).select_related(
        "channel", "person"
    )
    return [
        {"kind": each.kind, "text": each.text, "time": each.happened_at.isoformat()}
        | {"channel": each.channel and str(each.channel.key), "person": each.person and each.person.name}
        for each in memories.order_by("pk")
    ]


def _remember_privately(persona: Persona, key: Key, notes: list[str]) -> None:
    if people.find_identity(persona.pk, key) is None:
        people.set_role(persona=persona, key=key, role=Role.OWNER)
    channel, identity = chats.lock_channel(persona, key, Channel.Kind.PRIVATE), people.get_identity(persona, key)
    people.join(channel, [identity])
    known = set(Episode.objects.filter(channel=channel).values_list("summary", flat=True))
    for note in dict.fromkeys(each for each in notes if each not in known):
        store.keep(Episode(persona=persona, channel=channel, person=identity.person, summary=note))
