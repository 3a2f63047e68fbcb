"""The memories written in her files. The files stay the truth; these rows are made from them."""

from dataclasses import asdict

from django.db import transaction

from memory import store
from memory.models import Episode, Interest, Relationship
from personas.formats.native import ParsedPersona
from personas.models import Persona


@transaction.atomic
def replace_authored(persona: Persona, parsed: ParsedPersona) -> None:
    store.discard(persona.pk, persona.memories.filter(is_authored=True).values_list("pk", flat=True))
    for episode in parsed.episodes:
        fields = asdict(episode)
        store.keep(Episode(persona=persona, is_authored=True, key=fields.pop("id"), **fields))
    for interest in parsed.interests:
        store.keep(Interest(persona=persona, is_authored=True, text=interest))
    for relationship in parsed.relationships:
        store.keep(Relationship(persona=persona, is_authored=True, **asdict(relationship)))
