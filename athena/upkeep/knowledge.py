"""Giving her a document: a file, a text or a web address. It is read in an operation."""

import base64
import uuid
from collections.abc import Sequence

from django.db import transaction
from django.db.models import Count, OuterRef, QuerySet, Subquery

from athena.core.phrases import phrase
from athena.core.text import storable
from athena.upkeep import operation_kinds, operations
from athena.upkeep.models import Operation
from channels_app.keys import parse_key
from memory.knowledge import readers
from memory.models import Document
from personas.errors import Invalid
from personas.models import Persona

LONGEST_NAME = 200


@transaction.atomic
def give(
    persona: Persona, name: str, channels: Sequence[str], *, file: tuple[str, bytes] | None = None, url: str = ""
) -> Operation:
    """`file` is a name and its content. Until it has been read, a document of that name stays as it was."""
    if not 0 < len(name := name.strip()) <= LONGEST_NAME or storable(name) != name:
        raise Invalid(phrase("Must have 1 to 200 characters."), field="name")
    if file:
        readers.check(*file)
    elif not url.lower().startswith(("http://", "https://")):
        raise Invalid(phrase("Must be an http(s) address."), field="url")
    document = Document.objects.get_or_create(persona=persona, name=name, defaults={"channels": []})[0]
    source = {"file": storable(file[0]), "content": base64.b64encode(file[1]).decode()} if file else {"url": url}
    upload = uuid.uuid4()
    request = source | {"channels": as_limit(channels), "upload": str(upload)}
    operation = operations.start(persona, operation_kinds.KNOWLEDGE, request, id=upload)
    Document.objects.filter(pk=document.pk).update(operation=upload)
    return operation


def as_limit(channels: Sequence[str]) -> list[str] | None:
    """With none it is open."""
    return sorted({str(parse_key(each, field="channels")) for each in channels}) or None


def listed() -> QuerySet[Document]:
    """Each with how many passages it has, and how its latest upload went."""
    latest = Operation.objects.filter(pk=OuterRef("operation"))
    told = {name: Subquery(latest.values(name)) for name in ("state", "progress", "error")}
    return Document.objects.annotate(passage_count=Count("passages"), **told).select_related("persona")
