"""An operator's additions and corrections, which go through the same checks as her own."""

from typing import Any

from django.db import transaction

from channels_app.models import Channel, Identity
from memory import store
from memory.consolidation import proposal
from memory.consolidation.applying import Shown, Someone, apply
from memory.guard import hold_off_forgetting
from memory.models import Memory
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
    memories = {str(each.pk): each for each in editable.filter(pk__in=[label for label in labels if label.isdecimal()])}
    return apply(chosen, Shown(persona.pk, channel, messages, people, memories, needs_sources=False))
