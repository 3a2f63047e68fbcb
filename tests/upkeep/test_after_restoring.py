import hashlib
import re

import pytest
from django.apps import apps
from django.contrib.auth.models import User
from django.contrib.sessions.models import Session
from django.core.cache import cache
from django.db import connection, transaction
from django.test import Client
from django.utils import timezone
from redis import Redis

from athena.console.sign_in import new_link
from athena.core.encryption import decrypt, encrypt
from athena.llm.models import Endpoint
from athena.mind.life import controls, timers
from athena.mind.models import Stimulus, Turn
from athena.mind.turn import retries
from athena.safety.models import Confirmation
from athena.tools.models import DelegatedTask, Work
from athena.tools.pictures import gallery
from athena.tools.services import catalogue
from athena.upkeep import operation_kinds, operations, validation
from athena.upkeep.backups import access, database, forgettings, keys, sequences, unfinished_work
from athena.upkeep.models import Operation
from channels_app import events, people, tokens, tombstones
from channels_app.models import Membership, Message, Token
from memory import store
from memory.forgetting.service import forget
from memory.forgetting.targets import Target
from memory.models import Entry, Episode, Memory, Timer, Vector, WrittenFile
from tests.console.conftest import signed_in, words_of
from tests.support.scripted_model import calls, refuses, says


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
    unfinished_work.hold_still()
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


def test_another_installations_memory_with_a_forgotten_ones_id_stays(persona, group):
    group.post("Hello.")
    memory = episode(group, "It was June.")
    stones = {"iris": {tombstones.of_memory(memory.pk): timezone.now()}}
    forgettings.carry_over(stones, has_same_ids=False)
    assert Memory.objects.filter(pk=memory.pk).exists()
    forgettings.carry_over(stones)
    assert not Memory.objects.filter(pk=memory.pk).exists()


def test_work_that_waited_is_not_done_again(persona, private, model):
    private.post("Hello.")
    private.give_role("ann", "owner")
    model.will(calls("persona_task", {"action": "start", "text": "Count the hives."}), says("On it."))
    private.work()
    model.will(calls("file_delete", {"path": "a.txt"}), says("Shall I?"))
    private.say("Delete it.")
    costly = operations.start(persona, operation_kinds.CONSOLIDATE, {"channel": "qq:ann", "passes": 1})
    promised = operations.start(persona, operation_kinds.FORGET, {"person": "qq:bob"})
    assert (DelegatedTask.objects.get().state, Confirmation.objects.get().state) == ("queued", "waiting")

    unfinished_work.hold_still()
    assert (DelegatedTask.objects.get().state, Confirmation.objects.get().state) == ("unknown", "lapsed")
    assert dict(Operation.objects.values_list("pk", "state")) == {costly.pk: "unknown", promised.pk: "queued"}
    assert not Stimulus.objects.filter(turn=None).exists()


def test_a_failed_turn_that_may_since_have_been_answered_is_not_tried_again(private, model):
    model.default = refuses(503, "Away.")
    private.say("Hello.")
    assert Turn.objects.get().retry_at
    unfinished_work.hold_still()
    retries.bring_forward()
    retries.release_those_due()
    assert not Stimulus.objects.filter(Stimulus.IS_OWED).exists()


def test_only_our_keys_leave_redis(settings):
    cache.set("lesson", 1)
    with Redis.from_url(settings.REDIS_URL) as redis:
        redis.set("theirs:1:lesson", 1)
        unfinished_work.empty_redis()
        assert (cache.get("lesson"), redis.get("theirs:1:lesson")) == (None, b"1")


def test_numbers_go_on_and_a_client_is_told_of_the_gap(private):
    first = private.post("One.")
    numbers = sequences.gather()
    numbers.last_event += 50
    numbers.sequences["channels_app_message_id_seq"] += 50
    sequences.carry_over(numbers)
    assert private.post("Two.").pk == first.pk + 51
    least, greatest = events.span()
    assert greatest > least > numbers.last_event


def test_access_and_the_audit_log_are_not_rolled_back(persona):
    console = signed_in()
    kept, revoked = (tokens.issue(Token(name=name)) for name in ("kept", "revoked"))
    dismissed = User.objects.create_superuser("dee")
    link = new_link(dismissed)
    with transaction.atomic():
        console.post(f"/admin/channels_app/token/{Token.objects.get(name='revoked').pk}/delete/", {"post": "yes"})
        newer = tokens.issue(Token(name="newer", persona=persona))
        User.objects.filter(pk=dismissed.pk).update(is_superuser=False)
        present = access.gather().model_dump_json()
        transaction.set_rollback(True)
    Session.objects.all().delete()
    assert tokens.access_for(revoked)

    for _ in range(2):  # as when `recover` runs it again
        access.carry_over(access.Credentials.model_validate_json(present), has_same_ids=True)
    assert [bool(tokens.access_for(each)) for each in (kept, revoked, newer)] == [True, False, True]
    assert not User.objects.get(username="dee").is_superuser
    assert Client().get(link).status_code == 403
    assert len(re.findall(r"revoked #\d+ Deleted\.", words_of(console.get("/admin/audit/")))) == 1


@pytest.mark.parametrize(("theirs", "dropped", "key"), [("the old secret", 0, "hunter2"), ("", 1, "")])
def test_stored_keys_come_under_our_secret(db, settings, theirs, dropped, key):
    ours, settings.SECRET_KEY = settings.SECRET_KEY, "the old secret"
    Endpoint.objects.create(name="m", encrypted_key=encrypt("hunter2"))
    settings.SECRET_KEY = ours
    assert keys.adopt(theirs) == dropped
    assert (decrypt(Endpoint.objects.get().encrypted_key), settings.SECRET_KEY) == (key, ours)


def test_validation_finds_a_changed_picture(persona, endpoint, model):
    catalogue.save("image", base_url=model.url, is_enabled=True)
    work = gallery.order_as_operator(persona, kind="image", prompt="A hive.", shows_her=False)
    Work.objects.update(content=b"a hive", sha256=hashlib.sha256(b"a hive").hexdigest())
    assert validation.problems() == []
    Work.objects.update(content=b"a hove")
    assert validation.problems() == [f"iris: pictures and videos that do not match their SHA-256: 1 ({work.pk})."]


def test_another_programs_tables_are_not_ours_to_replace(db):
    with connection.cursor() as cursor:
        cursor.execute("CREATE TABLE memory_memory_old (id int); CREATE TABLE admin_notes (id int)")
    ours = {model._meta.db_table for model in apps.get_models(include_auto_created=True)} | {"django_migrations"}
    assert set(database.our_tables()) == ours
