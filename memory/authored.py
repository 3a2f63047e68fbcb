"""The memories written in her files. The files stay the truth; these rows are made from them."""

from dataclasses import asdict

from django.db import transaction

from memory.models import NEWCOMER, Episode, Memory, Relationship
from personas.formats.native import ParsedPersona
from personas.models import Persona


@transaction.atomic
def replace_authored(persona: Persona, parsed: ParsedPersona) -> None:
    persona.memories.filter(is_authored=True).delete()
    shared = {"persona": persona, "is_authored": True}
    for episode in parsed.episodes:
        fields = asdict(episode)
        text = " ".join(f"{episode.summary} {episode.details}".split())
        Episode.objects.create(kind=Memory.Kind.EPISODE, text=text, key=fields.pop("id"), **fields, **shared)
    for tie in parsed.relationships:
        text = f"{tie.name}: " + "; ".join(filter(None, [tie.feeling, *tie.notes]))
        Relationship.objects.create(kind=Memory.Kind.RELATIONSHIP, text=text, **asdict(tie), **shared)


def starting_relationship(persona_id: int) -> Relationship | None:
    return Relationship.objects.filter(persona=persona_id, is_authored=True, key__iexact=NEWCOMER).first()
