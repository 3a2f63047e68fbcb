import threading
from datetime import timedelta

import pytest
from django.db import connection, transaction
from django.db.models import F

from athena.llm.models import ModelCall
from athena.mind.life import moods
from athena.mind.models import Attention, MoodChange, PromptText, Step, Stimulus, ToolCall, Turn
from athena.mind.traces import trace_store
from athena.mind.turn import retries
from athena.safety.models import Confirmation
from athena.upkeep import operation_kinds, validation
from athena.upkeep.models import Operation
from athena.upkeep.retention import pruner
from channels_app.models import Delivery, Identity, Message, Tombstone
from memory.forgetting import service
from memory.forgetting.targets import Target
from memory.models import Entry, Memory
from tests.support.lived_in import live_a_little
from tests.support.scripted_model import calls, refuses, says


def age(days=31):
    """Everything so far happened that long ago."""
    for model in (Turn, Message, Stimulus, ToolCall, Confirmation, Operation, Memory, MoodChange, ModelCall):
        times = [field.name for field in model._meta.fields if field.get_internal_type() == "DateTimeField"]
        model.objects.update(**{name: F(name) - timedelta(days=days) for name in times})


def prune():
    assert pruner.prune(seconds=60)


def test_nothing_but_traces_and_attention_is_lost(persona, endpoint, model, monkeypatch):
    monkeypatch.setattr(pruner, "TURNS_AT_ONCE", 2)
    live_a_little(persona, model)
    age()

    def lasting():
        tables = (Message, Delivery, Memory, Memory.sources.through, Entry, Tombstone, ModelCall)
        rows = [list(each.objects.order_by("pk").values()) for each in tables]
        plans = (service.preview(persona, Target(person=str(each.key))) for each in Identity.objects.order_by("pk"))
        return rows, [(plan.messages, plan.memories) for plan in plans]

    before, counts = lasting(), [each.objects.count() for each in (Step, PromptText, Attention, Stimulus)]
    prune()
    assert lasting() == before
    assert all(map(int.__lt__, (each.objects.count() for each in (Step, PromptText, Attention, Stimulus)), counts))
    assert not PromptText.objects.filter(parts=None).exists()
    assert validation.problems() == []


def test_an_old_trace_loses_its_text_and_a_forgetting_still_finds_her_reply(persona, private, model):
    model.will(calls("memory_search", {"query": "pin 8841"}), says("Noted."), calls("persona_decide", {}))
    private.say("My pin is 8841.", id="pin")
    private.say("No need to answer.")
    age()
    prune()
    assert Turn.objects.get().pruned  # the silent one went whole
    assert [each.objects.count() for each in (Step, PromptText, Stimulus, Attention)] == [0, 0, 0, 0]
    assert list(ToolCall.objects.values_list("name", "arguments", "result")) == [("send_message", "", "")]

    service.forget(persona, Target(channel="qq:ann", messages=["pin"]))
    assert [each.text for each in Message.objects.all()] == ["No need to answer."]
    model.will(says("Hello again."))
    assert private.say("Hello?") == ["Hello again."]


def test_a_young_trace_keeps_the_text_that_it_shares_with_an_old_one(private, model):
    model.will(says("One."), says("Two."))
    private.say("First.")
    age()
    private.say("Second.")
    sections = trace_store.sections_of(young := Step.objects.last())
    prune()
    assert (Step.objects.get(), trace_store.sections_of(young)) == (young, sections)
    assert [each.message.text for each in Attention.objects.all()] == ["Second."]


@pytest.mark.parametrize(
    ("trace_days", "attention_days", "steps", "records"), [(0, 0, 1, 2), (40, 40, 1, 2), (0, 30, 1, 1), (30, 0, 0, 2)]
)
def test_each_option_has_its_own_effect(group, model, configure, trace_days, attention_days, steps, records):
    configure(trace_days=trace_days, attention_days=attention_days)
    model.will(says("Yes?"))
    group.post("Lovely weather.", by="bob")
    group.say("Iris?")
    age()
    prune()
    assert (Step.objects.count(), Attention.objects.count()) == (steps, records)


def test_what_is_unresolved_stays_whole(persona, private, group, model):
    model.will(refuses(400, "No."), says("Perhaps."), says("Unsent."), says("At last."))
    private.say("This fails.")
    Turn.objects.update(retry_at=None)  # it was given up on
    group.say("Iris, this is cut off.")
    failed, unknown = Turn.objects.order_by("pk")
    Turn.objects.filter(pk=unknown.pk).update(state=Turn.State.UNKNOWN)
    group.post("Iris, nobody claims this.")
    group.work()
    group.post("Iris, this one still waits.")
    for kind, state in [
        (operation_kinds.FORGET, "done"),
        (operation_kinds.HISTORY, "unknown"),
        (operation_kinds.HISTORY, "done"),
    ]:
        Operation.objects.create(persona=persona, kind=kind, state=state)
    age()
    prune()
    assert [each.objects.count() for each in (Step, Stimulus, Attention)] == [3, 4, 4]
    assert set(Operation.objects.values_list("kind", "state")) == {
        (operation_kinds.FORGET, "done"),
        (operation_kinds.HISTORY, "unknown"),
    }

    retries.retry_now(failed)
    private.work()
    assert "At last." in private.deliver()
    prune()
    assert not Turn.objects.filter(pk=failed.pk).exists()


@pytest.mark.django_db(transaction=True)
def test_it_gives_way_to_a_turn_that_is_storing_its_prompt(private, model):
    model.will(says("One."))
    private.say("First.")
    age()
    texts, stored, may_end = list(PromptText.objects.all()), threading.Event(), threading.Event()

    def store_the_same_texts():
        with transaction.atomic():
            PromptText.objects.bulk_create(texts, ignore_conflicts=True)
            stored.set()
            may_end.wait(30)
        connection.close()

    (turn := threading.Thread(target=store_the_same_texts)).start()
    stored.wait(30)
    assert (pruner.prune(seconds=60), PromptText.objects.count()) == (False, len(texts))
    may_end.set()
    turn.join()
    prune()
    assert not PromptText.objects.exists()


def test_a_failed_trace_goes_later_with_the_error_that_may_quote_its_prompt(persona, private, model, configure):
    model.will(refuses(400, "Cannot read: my pin is 8841."), says("Perhaps."))
    private.say("My pin is 8841.")
    Turn.objects.update(retry_at=None)  # it was given up on
    private.say("This is cut off.")
    Turn.objects.filter(state=Turn.State.DONE).update(state=Turn.State.UNKNOWN)
    Operation.objects.create(persona=persona, kind=operation_kinds.HISTORY, state="failed")
    age(89)
    prune()
    age(2)
    configure(failed_trace_days=0)
    prune()
    assert (Step.objects.count(), Operation.objects.count()) == (2, 1)
    configure(failed_trace_days=None)
    prune()
    assert [each.objects.count() for each in (Step, Stimulus, PromptText, Operation)] == [0, 0, 0, 0]
    assert set(ModelCall.objects.values_list("error", flat=True)) == {"", "Erased."}


def test_old_receipts_go_and_forgetting_and_quoting_still_find_her_replies(persona, private, group, model):
    model.will(says("Noted."), says("Nobody saw this."), says("Good morning."))
    private.say("My pin is 8841.", id="pin")
    group.post("Iris?")
    group.work()
    group.deliver("failed")
    group.say("Iris, good morning.")
    greeting = Delivery.objects.get(message__text="Good morning.")
    Message.objects.filter(delivery=greeting).update(external_id="the platform's own")  # as a receipt may do
    age(89)
    prune()
    assert Delivery.objects.count() == 3
    age(2)
    prune()
    assert Delivery.objects.get().state == "failed"

    assert group.post("And to you.", reply_to=str(greeting.pk)).reply_to.text == "Good morning."
    service.forget(persona, Target(channel="qq:ann", messages=["pin"]))
    assert not private.channel.messages.exists()
    assert group.channel.messages.filter(sender=None).count() == 2


def test_a_kept_trace_keeps_its_receipts_and_its_costs(private, model, configure):
    model.will(says("Noted."))
    private.say("Hello.")
    configure(trace_days=0)
    age(401)
    prune()
    assert (Delivery.objects.count(), ModelCall.objects.count()) == (1, 1)
    configure(trace_days=None, usage_days=402)
    prune()
    assert (Delivery.objects.count(), ModelCall.objects.count()) == (0, 1)
    configure(usage_days=None)
    prune()
    assert not ModelCall.objects.exists()


def test_old_moods_go_and_she_feels_as_before(persona):
    for valence in (-0.5, 0.1, 0.9):
        MoodChange.objects.create(persona=persona, valence=valence, arousal=0.5)
    age(91)
    then = MoodChange.objects.first().created_at
    before = moods.mood_of(persona, then)
    prune()
    assert (MoodChange.objects.count(), moods.mood_of(persona, then)) == (1, before)
