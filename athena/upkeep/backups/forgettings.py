"""What was forgotten after a backup was taken is forgotten again in what it brings back."""

from collections.abc import Mapping
from datetime import datetime

from django.db import transaction

from athena.upkeep import operations
from athena.upkeep.backups.ledger import Stones
from athena.upkeep.models import Operation
from athena.upkeep.operation_kinds import FORGET
from channels_app import tombstones
from channels_app.keys import Key
from channels_app.models import Identity, Membership, Tombstone
from memory.forgetting.service import forget, forget_messages
from memory.forgetting.targets import Target
from personas.models import Persona


def keep_promises() -> None:
    """With the workers stopped: carry out the forgettings that they had not got to."""
    promised = Operation.objects.filter(kind=FORGET, state__in=[Operation.State.QUEUED, Operation.State.RUNNING])
    promised.update(state=Operation.State.QUEUED)
    for operation_id in list(promised.values_list("pk", flat=True)):
        operations.run(str(operation_id))


def gather() -> Stones:
    stones: Stones = {}
    for slug, digest, time in Tombstone.objects.values_list("persona__slug", "digest", "created_at").iterator():
        stones.setdefault(slug, {})[digest] = time
    return stones


def merged(*several: Stones) -> Stones:
    together: Stones = {}
    for stones in several:
        for slug, times in stones.items():
            hers = together.setdefault(slug, {})
            hers |= {digest: max(time, hers.get(digest, time)) for digest, time in times.items()}
    return together


def of_those_here(stones: Stones) -> Stones:
    """A persona who took the slug of a deleted one does not take her forgettings."""
    born = Persona.objects.filter(slug__in=stones).values_list("slug", "created_at")
    return {slug: {digest: time for digest, time in stones[slug].items() if time > made} for slug, made in born}


def not_laid(stones: Stones) -> Stones:
    laid = gather()
    left = {slug: {each: stones[slug][each] for each in stones[slug].keys() - laid.get(slug, {})} for slug in stones}
    return {slug: times for slug, times in left.items() if times}


@transaction.atomic
def carry_over(stones: Stones, *, has_same_ids: bool = True) -> None:
    for persona in Persona.objects.filter(slug__in=stones):
        known = dict(Tombstone.objects.filter(persona=persona).values_list("digest", "created_at"))
        newer = {each: time for each, time in stones[persona.slug].items() if each not in known or known[each] < time}
        if not has_same_ids:  # a memory's tombstone goes by its id, which in another installation is another memory
            for pk in persona.memories.values_list("pk", flat=True):
                newer.pop(tombstones.of_memory(pk), None)
        if newer:
            _forget_again(persona, newer)
            tombstones.lay_at(persona.pk, newer)


def _forget_again(persona: Persona, stones: Mapping[str, datetime]) -> None:
    """A tombstone is only a hash, so everything that she holds is hashed to find what it stands for."""
    identities = list(Identity.objects.filter(persona=persona))
    for identity in identities:
        if tombstones.of_person(identity.key) in stones:
            forget(persona, Target(person=str(identity.key)))
    messages = set()
    for channel in list(persona.channels.all()):
        if tombstones.of_channel(channel.key) in stones:
            forget(persona, Target(channel=str(channel.key), whole_channel=True))
        for pk, external_id in channel.messages.values_list("pk", "external_id").iterator():
            if tombstones.of_message(channel.key, external_id) in stones:
                messages.add(pk)
    if messages:
        forget_messages(persona.pk, messages)
    held = persona.memories.filter(is_authored=False).values_list("pk", "created_at")
    if memories := [pk for pk, made in held if made < stones.get(tombstones.of_memory(pk), made)]:
        forget(persona, Target(memories=memories))
    memberships = Membership.objects.filter(channel__persona=persona)
    named = memberships.values_list("pk", "channel__platform", "channel__external_id", "identity__external_id")
    left = [pk for pk, platform, chat, who in named if tombstones.of_membership(Key(platform, chat), who) in stones]
    memberships.filter(pk__in=left).delete()
