import json
import re
from collections.abc import Container, Mapping
from copy import copy
from itertools import count

from django.db import transaction
from django.utils.text import slugify

from athena.core import pictures
from athena.core.table_cache import cached
from personas.errors import Invalid, NotFound
from personas.evolution import evolution_text
from personas.formats import native
from personas.formats.folder import Folder, books_in, is_avatar
from personas.formats.native import ParsedPersona
from personas.lore_rows import replace_entries
from personas.models import Persona, PersonaFile

_SLUG = re.compile(r"\w[\w-]{0,63}")


def get_persona(slug: str) -> Persona:
    try:
        return copy(_stored("slug", slug))
    except Persona.DoesNotExist:
        raise NotFound(f"There is no persona {slug!r}.") from None


def persona_by_id(persona_id: int) -> Persona:
    return copy(_stored("pk", persona_id))


@cached(Persona)
def _stored(field: str, value: object) -> Persona:
    return Persona.objects.get(**{field: value})


def chosen_personas(slug: str | None) -> list[Persona]:
    return [get_persona(slug)] if slug else list(Persona.objects.all())


def check_slug(slug: str) -> str:
    if not _SLUG.fullmatch(slug):
        raise Invalid(f"{slug!r} must be 1 to 64 letters, digits, `_` or `-`.", field="slug")
    return slug


def slug_for(name: str) -> str:
    return slugify(name, allow_unicode=True)[:64]


def free_slug(name: str) -> str:
    stem = slug_for(name)[:60] or "persona"
    taken = set(Persona.objects.filter(slug__startswith=stem).values_list("slug", flat=True))
    return first_free(stem, taken)


def first_free(stem: str, taken: Container[str]) -> str:
    """The stem itself, or else with -2, -3 and so on."""
    return next(slug for number in count(1) if (slug := f"{stem}-{number}" if number > 1 else stem) not in taken)


def take_on_files(persona: Persona, files: Mapping[str, str]) -> ParsedPersona:
    """Set all that is read from her files. Nothing is saved."""
    parsed = native.parse(files, fallback_name=persona.name or persona.slug)
    persona.files = dict(files)
    persona.name, persona.aliases, persona.language = parsed.name, parsed.aliases, parsed.language
    persona.manner = json.dumps(parsed.manner, ensure_ascii=False)
    persona.big_five, persona.nickname = parsed.big_five, parsed.nickname
    persona.greetings, persona.group_greetings = parsed.greetings, parsed.group_greetings
    persona.example_dialogues = parsed.example_dialogues
    return parsed


@transaction.atomic
def save_files(*, persona: Persona, files: Mapping[str, str], author: str, reason: str = "") -> ParsedPersona:
    """Make these her text files, as a new revision if anything differs."""
    parsed = take_on_files(persona, files)
    if persona.pk:  # these follow her other files, which may have changed since she was read
        persona.refresh_from_db(fields=["constant_lore", "has_avatar"])
    persona.save()  # locks her row, so revision numbers cannot collide
    latest = persona.revisions.first()
    if latest is None or latest.files != persona.files:
        number = latest.number + 1 if latest else 1
        persona.revisions.create(number=number, files=persona.files, author=author, reason=reason)
        if persona.lore != (latest.files.get(native.LORE, "") if latest else ""):
            replace_entries(persona)
    return parsed


def save_attachments(*, persona: Persona, files: Mapping[str, bytes]) -> None:
    for path, content in files.items():
        PersonaFile.objects.update_or_create(persona=persona, path=path, defaults={"content": content})
    if books_in(files):
        replace_entries(persona)
    if any(map(is_avatar, files)):
        persona.has_avatar = True
        persona.save(update_fields=["has_avatar"])


def avatar_of(persona: Persona) -> tuple[bytes | None, str]:
    """With its media type."""
    path = min(filter(is_avatar, persona.attachments.values_list("path", flat=True)), default=None)
    content = bytes(persona.attachments.get(path=path).content) if path else None
    return content, pictures.type_of(content) if content else ""


def as_folder(persona: Persona) -> Folder:
    grown = {native.EVOLUTION: text} if (text := evolution_text(persona)) else {}
    return Folder(persona.files | grown, {file.path: bytes(file.content) for file in persona.attachments.all()})
