"""What can be asked to be forgotten."""

from collections.abc import Sequence
from dataclasses import dataclass

from athena.core.phrases import phrase
from channels_app import chats, people, tombstones
from channels_app.keys import parse_key
from channels_app.models import Channel, Message
from memory.forgetting.plan import ErasurePlan
from personas.errors import Invalid, NotFound
from personas.models import Persona

_ACTS_ON_A_PERSON = (Message.Act.POKE, Message.Act.MUTE, Message.Act.UNMUTE)  # their captions name that person


@dataclass(frozen=True)
class Target:
    """Some messages of a channel, a whole channel, a person, or memories. Plain values, so it can be stored."""

    channel: str | None = None
    messages: Sequence[str] | None = None
    whole_channel: bool = False
    person: str | None = None
    memories: Sequence[int] | None = None


def start_plan(persona: Persona, target: Target) -> ErasurePlan:
    """Asking twice is no error: a tombstone shows that the name was right."""
    chosen = [bool(target.messages), target.whole_channel, bool(target.person), bool(target.memories)]
    if sum(chosen) != 1:
        raise Invalid("Give exactly one of `messages`, `whole_channel`, `person` and `memories`.")
    if bool(target.channel) != any(chosen[:2]):
        raise Invalid("It goes with `messages` or `whole_channel`, and with nothing else.", field="channel")
    plan = ErasurePlan(persona.pk)
    if target.person:
        _add_person(plan, persona, target.person)
    elif target.memories:
        _add_memories(plan, persona, target.memories)
    else:
        _add_from_channel(plan, persona, target)
    return plan


def _add_from_channel(plan: ErasurePlan, persona: Persona, target: Target) -> None:
    key = parse_key(target.channel or "", field="channel")
    channel = chats.find_channel(persona, key)
    # An id that has not arrived yet gets its tombstone too.
    plan.tombstones = {tombstones.of_message(key, each) for each in target.messages or ()}
    if channel is None and not tombstones.laid(persona.pk, [tombstones.of_channel(key), *plan.tombstones]):
        raise NotFound(f"{persona.slug!r} has no channel {str(key)!r}.")
    if channel and target.whole_channel:
        _add_channel(plan, channel)
    elif channel:
        found = dict(channel.messages.filter(external_id__in=target.messages or ()).values_list("external_id", "pk"))
        plan.asked_messages.update(found.values())
        plan.unknown_ids = [each for each in target.messages or () if each not in found]


def _add_channel(plan: ErasurePlan, channel: Channel) -> None:
    plan.channels.add(channel.pk)
    plan.asked_messages.update(channel.messages.values_list("pk", flat=True))
    plan.tombstones.add(tombstones.of_channel(channel.key))


def _add_person(plan: ErasurePlan, persona: Persona, written: str) -> None:
    key = parse_key(written, field="person")
    if people.find_identity(persona.pk, key) is None and tombstones.laid(persona.pk, [tombstones.of_person(key)]):
        return
    person = people.get_identity(persona, key).person
    plan.people.add(person.pk)
    plan.tombstones.update(tombstones.of_person(each.key) for each in person.identities.all())
    plan.asked_messages.update(Message.objects.filter(sender__person=person).values_list("pk", flat=True))
    for identity in person.identities.all():
        done_to_them = people.mentioning(identity).filter(act__in=_ACTS_ON_A_PERSON)
        plan.asked_messages.update(done_to_them.values_list("pk", flat=True))
    for channel in persona.channels.filter(kind=Channel.Kind.PRIVATE, memberships__identity__person=person):
        if not channel.memberships.exclude(identity__person=person).exists():
            _add_channel(plan, channel)


def _add_memories(plan: ErasurePlan, persona: Persona, ids: Sequence[int]) -> None:
    found = dict(persona.memories.filter(pk__in=ids).values_list("pk", "is_authored"))
    for each in ids:
        stone = tombstones.of_memory(each)
        if each not in found and not tombstones.laid(persona.pk, [stone]):
            raise NotFound(f"{persona.slug!r} has no memory {each}.")
        if found.get(each):
            raise Invalid(phrase("Memory {} is written in her files. Remove it there.", each), field="memories")
        plan.tombstones.add(stone)
    plan.asked_memories.update(found)
