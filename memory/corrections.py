"""An operator's additions and corrections, which go through the same checks as her own."""

from collections.abc import Mapping
from typing import Any

from django.db import transaction

from athena.core.database import lock_until_commit
from athena.core.phrases import phrase
from channels_app.models import Channel, Identity, Person
from memory import store
from memory.audience import same_audience
from memory.consolidation import capacity, proposal
from memory.consolidation.changes import Shown, Someone, apply
from memory.locks import hold_off_forgetting
from memory.models import Entry, Fact, Memory
from memory.search import index
from personas.config import options_for
from personas.errors import Conflict, Invalid
from personas.models import Persona


@transaction.atomic
def add_memories(persona: Persona, channel: Channel | None, written: Any) -> list[Memory]:
    """People are `platform:id`, and sources are the channel's message ids. With no channel it is open."""
    hold_off_forgetting(persona.pk)
    chosen = proposal.check(written)
    cited = [label for change in chosen.changes() for label in change.sources]
    messages = {each.external_id: each for each in channel.messages.filter(external_id__in=cited)} if channel else {}
    identities = Identity.objects.filter(persona=persona).select_related("person")
    people = {str(each.key): Someone(each.person_id, each.person.name) for each in identities}
    editable = persona.memories.filter(is_authored=False).filter(kind__in=store.CONSOLIDATED)
    labels = [*chosen.let_go, *(label for change in chosen.changes() for label in change.replaces)]
    memories = {
        str(each.pk): each
        for each in editable.filter(pk__in=[label for label in labels if label.isdecimal() and len(label) < 19])
    }
    return apply(chosen, Shown(persona.pk, channel, messages, people, memories, needs_sources=False))


@transaction.atomic
def correct(memory: Memory, fields: Mapping[str, Any]) -> None:
    """In place, so that its sources, its audience and the traces that recalled it stay as they are."""
    hold_off_forgetting(memory.persona_id)
    lock_until_commit(f"memories {memory.persona_id}")
    if memory.is_authored:
        raise Invalid(phrase("It is written in her files. Change it there."))
    current = store.with_layers(Memory.objects.filter(pk=memory.pk)).first()
    if current is None:
        raise Conflict(phrase("This memory is no longer there."))
    peers: list[int] = []
    if current.channel:
        Channel.objects.select_for_update(no_key=True).get(pk=current.channel.pk)
        peers = same_audience(current.channel).channel_ids
    options, layer = options_for(memory.persona_id), store.in_its_layer(current)
    before = capacity.stores(memory.persona_id, peers, options)
    if isinstance(layer, Fact) and fields.get("subject", layer.subject) != layer.subject:
        namesakes = list(Person.objects.filter(persona=memory.persona_id, name__iexact=fields["subject"])[:2])
        layer.person = namesakes[0] if len(namesakes) == 1 else None
    for name, value in fields.items():
        setattr(layer, name, value)
    index.remove(memory.persona_id, Entry.objects.filter(memory=memory.pk))
    store.keep(layer)
    capacity.check_room(before, capacity.stores(memory.persona_id, peers, options))
