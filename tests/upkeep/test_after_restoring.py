from django.db import transaction
from django.utils import timezone

from athena.mind import controls, timers
from athena.mind.models import Stimulus
from athena.upkeep import validation
from athena.upkeep.backups import forgettings, settling
from channels_app import people, tombstones
from channels_app.models import Membership, Message
from memory import store
from memory.forgetting.service import forget
from memory.forgetting.targets import Target
from memory.models import Entry, Episode, Memory, Timer, Vector, WrittenFile


def episode(chat, summary):
    memory = Episode(persona=chat.persona, channel=chat.channel, summary=summary)
    store.keep(memory, sources=chat.channel.messages.values_list("pk", flat=True))
    return memory


def test_channels_memories_and_departures_are_carried_over(persona, private, group):
    private.post("My pin is 8841.")
    group.post("The roses are out.", by="bob")
    gone, kept = episode(group, "Bob likes roses."), episode(group, "It was June.")
    with transaction.atomic():
        forget(persona, Target(channel="qq:ann", whole_channel=True))
        forget(persona, Target(memories=[gone.pk]))
        people.change_members(persona=persona, key=group.key, joined=[], left=["bob"])
        stones = forgettings.gather()
        transaction.set_rollback(True)
    assert Message.objects.count() == 2

    forgettings.carry_over(stones)
    assert [each.text for each in Message.objects.all()] == ["The roses are out."]
    assert [each.pk for each in Episode.objects.filter(is_authored=False)] == [kept.pk]
    assert not Membership.objects.exists()
    assert forgettings.gather() == stones


def test_a_later_memory_with_a_forgotten_ones_id_stays(persona, group):
    group.post("Hello.")
    earlier, memory = timezone.now(), episode(group, "It was June.")
    forgettings.carry_over({"iris": {tombstones.of_memory(memory.pk): earlier}})
    assert Memory.objects.filter(pk=memory.pk).exists()


def test_timers_wait_for_resume(persona, private):
    private.post("Remind me.")
    store.keep(Timer(persona=persona, channel=private.channel, text="Tea", purpose="timer", due_at=timezone.now()))
    settling.hold_still()
    timers.fire_due_timers()
    assert not Stimulus.objects.exists()
    controls.resume(persona.pk)
    timers.fire_due_timers()
    assert Stimulus.objects.get().kind == Stimulus.TIMER


def test_validation_names_each_kind_of_damage(persona, private):
    private.post("My pin is 8841.")
    memory = episode(private, "Ann told me her pin.")
    assert validation.problems() == []

    Memory.objects.filter(pk=memory.pk).update(origins=[])
    Entry.objects.exclude(message=None).update(origins=[])
    Vector.objects.filter(entry__memory=memory).update(embedding=[1, 2, 3])
    store.keep(WrittenFile(persona=persona, text="gone.txt"))
    faults = ["with a source", "own channel", "memories indexed", "messages indexed", "wide", "missing: 1 (gone.txt)"]
    assert [fault in problem for fault, problem in zip(faults, validation.problems(), strict=True)] == [True] * 6
