"""Leases, and what happens when a worker dies."""

import threading
from concurrent.futures import ThreadPoolExecutor
from contextlib import nullcontext
from datetime import timedelta

import pytest
from django.db import connection
from django.utils import timezone

from athena.core import leases
from athena.mind import sweep
from athena.mind.models import LaneLease, ToolCall, Turn
from athena.mind.turn import endings, runner
from channels_app import outbox
from channels_app.models import Delivery, Message
from tests.support.chat import OPERATOR
from tests.support.installation import eventually
from tests.support.scripted_model import calls, says


class Killed(BaseException):
    pass


def die(*_, **__):
    raise Killed


def test_a_turn_cut_off_before_any_effect_is_found_and_run_again(private, monkeypatch):
    private.post("Hi")
    with monkeypatch.context() as patch:
        patch.setattr("athena.mind.traces.trace_store.record_reply", die)
        with pytest.raises(Killed):
            private.work()
    assert runner.unattended_lanes() == {(private.persona.pk, private.channel.pk)}
    private.work()
    assert private.deliver() == ["Hello."]
    assert [turn.state for turn in Turn.objects.all()] == ["done", "interrupted"]
    assert runner.unattended_lanes() == set()


def test_a_turn_cut_off_in_a_tool_is_unknown_and_never_repeated(private, model, settings, monkeypatch):
    settings.ATHENA_SAFETY_FILE.write_text("tools: {safe: [file_write]}")
    monkeypatch.setattr("athena.tools.workspace.write", die)
    model.will(calls("file_write", {"path": "a", "content": "b"}))
    with pytest.raises(Killed):
        private.say("Write it")
    private.work()
    assert (Turn.objects.get().state, ToolCall.objects.get().state, len(model.requests)) == ("unknown", "unknown", 1)


def test_a_stimulus_that_kills_every_worker_is_given_up(private, monkeypatch):
    monkeypatch.setattr("athena.mind.traces.trace_store.record_reply", die)
    private.post("Hi")
    for _ in range(endings.MAX_INTERRUPTIONS):
        with pytest.raises(Killed):
            private.work()
    private.work()
    assert Turn.objects.first().state == "failed"


def in_thread(work):
    try:
        return work()
    finally:
        connection.close()


@pytest.mark.django_db(transaction=True)
def test_a_worker_that_lost_its_lease_cannot_speak(private, model, monkeypatch):
    monkeypatch.setattr(leases, "renewed", nullcontext)
    model.will(says("From the stalled worker.", gate=(gate := threading.Event())), says("From its successor."))
    private.post("Hi")
    with ThreadPoolExecutor() as pool:
        stalled = pool.submit(in_thread, private.work)
        eventually(lambda: model.requests)
        private.work()
        assert len(model.requests) == 1  # the lane is held
        with connection.cursor() as cursor:
            cursor.execute("SELECT count(*) FROM pg_stat_activity WHERE state = 'idle in transaction'")
            assert cursor.fetchone() == (0,)
        LaneLease.objects.update(expires_at=timezone.now() - timedelta(seconds=1))
        private.work()
        gate.set()
        stalled.result()
    assert private.deliver() == ["From its successor."]


@pytest.mark.django_db(transaction=True)
def test_the_lease_of_a_turn_that_waits_for_its_model_is_renewed(private, model):
    model.will(says("At last.", gate=(gate := threading.Event())))
    private.post("Hi")
    with ThreadPoolExecutor() as pool:
        waiting = pool.submit(in_thread, private.work)
        eventually(lambda: model.requests)
        first = LaneLease.objects.get().expires_at
        eventually(lambda: LaneLease.objects.get().expires_at > first)
        gate.set()
        waiting.result()
    assert (private.deliver(), LaneLease.objects.count()) == (["At last."], 0)


@pytest.mark.django_db(transaction=True)
def test_a_worker_that_freezes_in_a_transaction_does_not_keep_its_lane(private, model, monkeypatch):
    frozen, thawed = threading.Event(), threading.Event()
    private.post("Hi")
    with ThreadPoolExecutor() as pool, monkeypatch.context() as patch:
        patch.setattr(leases, "DURATION", timedelta(seconds=1))
        patch.setattr(leases, "renewed", nullcontext)
        patch.setattr("athena.mind.life.moods.feel", lambda *_, **__: frozen.set() or thawed.wait(60))
        model.will(says("From the frozen worker."))
        stalled = pool.submit(in_thread, private.work)
        assert frozen.wait(60)
        patch.undo()
        eventually(lambda: private.work() or len(model.requests) == 2)
        thawed.set()
        assert stalled.exception()
    assert private.deliver() == ["Hello."]


@pytest.mark.django_db(transaction=True)
def test_racing_copies_of_a_first_message_are_stored_answered_and_claimed_once(private, model):
    with ThreadPoolExecutor(8) as pool:
        replies = list(pool.map(in_thread, [lambda: private.say("Hi", id="same")] * 8))
    assert [text for batch in replies for text in batch] == ["Hello."]
    assert (Message.objects.count(), private.persona.people.count(), len(model.requests)) == (2, 1, 1)


def test_a_claim_with_no_receipt_becomes_unknown_is_not_resent_and_a_late_receipt_counts(private):
    private.post("Hi")
    private.work()
    [claimed] = outbox.claim(platform="qq", persona_id=None)
    sweep.sweep()
    assert Delivery.objects.get().state == "claimed"
    Delivery.objects.update(receipt_due_at=timezone.now())
    sweep.sweep()
    assert (Delivery.objects.get().state, private.deliver()) == ("unknown", [])
    outbox.record_receipt(access=OPERATOR, delivery_id=str(claimed.pk), status="delivered")
    assert Delivery.objects.get().state == "delivered"
