"""Commands in a chat: who may give which, and that no model is called or ever reads one."""

import re
from datetime import timedelta

import pytest
from django.utils import timezone

from athena.gateway import arrivals
from athena.mind import stimuli
from athena.mind.commands import grammar
from athena.mind.life import controls
from athena.mind.turn import runner
from athena.safety import confirmations
from athena.upkeep import alerts, operations
from athena.upkeep.models import Operation
from channels_app import claims
from channels_app.connections import admissions, services
from channels_app.models import Admission, Connection, Message, Person
from channels_app.platforms.interface import Said
from personas import presence
from tests.console.conftest import HER, signed_in
from tests.support.chat import Chat
from tests.support.scripted_model import calls, refuses, says

NAMES = ["Iris", "乔乔"]
AT_HER = {"mentions_persona": True}


@pytest.fixture
def owner(private):
    private.give_role("ann", "owner")
    return private


@pytest.mark.parametrize(
    ("text", "mentions_her", "read"),
    [
        ("/quiet 30m", False, ("quiet", "30m", False)),
        ("@Iris /QUIET", True, ("quiet", "", True)),
        ("iris, /help", False, ("help", "", True)),
        ("乔乔／安静半小时", False, ("quiet", "半小时", True)),
        ("/quiet 2h @Iris ", True, ("quiet", "2h", True)),
        ("/quiet@iris_bot 5", True, ("quiet", "5", True)),
        ("<@123> /状态", True, ("status", "", True)),
        ("/quiet@other_bot", False, None),
        ("@Bo /quiet", False, None),
        ("try /help", False, None),
        ("/helpful", False, None),
        ("/status/index.html is down", False, None),
        ("/shrug", False, None),
    ],
)
def test_reading_a_command(text, mentions_her, read):
    command = grammar.read(text, NAMES, mentions_her=mentions_her)
    assert (command and (command.name, command.argument, command.is_by_her_name)) == read


def test_reading_a_length_of_time():
    minutes = {"30m": 30, "10": 10, "for 2 hours": 120, "1h30m": 90, "半小时": 30, "两个小时": 120, "二十分钟": 20}
    minutes |= {"1天": 1440, "90s": 1.5, "an hour": 60}
    assert {each: grammar.read_length(each) / timedelta(minutes=1) for each in minutes} == minutes
    assert [grammar.read_length(each) for each in ("", "0", "soon", "5 apples", "999999d", "-1h")] == [None] * 6


def test_quiet_holds_in_one_chat_until_its_time_and_a_reminder_waits(group, private, model, clock, configure):
    configure(quiet_seconds=10**8)
    group.post("hello", by="bo", sender_rank="admin")
    assert "03-04 12:30" in group.say("/quiet 30m", by="bo", **AT_HER)[0]
    assert group.say("Iris?", **AT_HER) == []
    stimuli.raise_event(persona_id=group.persona.pk, channel=group.channel, kind="doorbell", text="ding")
    clock.jump(minutes=29)
    assert model.requests == []
    assert private.say("still there?") == ["Hello."]
    clock.jump(minutes=2)
    assert group.deliver() == ["Hello."]
    assert "ding" in model.text_of()
    assert "/quiet" not in model.text_of()
    assert "I will be quiet" not in model.text_of()


def test_quiet_stops_a_reply_that_she_is_writing_or_has_queued(group, model):
    group.give_role("bo", "owner")
    group.post("Iris, one", **AT_HER)
    group.work()
    group.post("Iris, two", **AT_HER)
    group.post("/安静", by="bo", **AT_HER)
    group.work()
    assert group.deliver() == ["我会在这里保持安静，直到你发 /恢复。"]
    assert len(model.requests) == 1
    assert group.say("/resume", by="bo", **AT_HER) == ["I can speak here again."]
    assert group.say("Iris, three", **AT_HER) == ["Hello."]


def test_in_a_group_a_command_needs_her_address_and_the_right_sender(group, model):
    group.say("Iris, hello", **AT_HER)
    assert group.say("/quiet", sender_rank="admin") == []
    assert group.say("/quiet", by="bo", **AT_HER) == ["Only this group's admins and my owner can do that."]
    assert group.say("/status", **AT_HER) == ["Only my owner can do that."]
    assert group.say("/dial chatty", by="bot", sender_is_bot=True, sender_rank="admin", **AT_HER) == []
    assert group.channel.quiet_until is None
    assert group.say("Iris /dial chatty")[0].startswith("Chatty")
    assert "/dial addressed" in group.say("Iris /dial loud")[0]
    assert group.say("Iris /dial addressed", sender_rank="member")[0].startswith("Only this group's")
    assert (group.channel.dial, len(model.requests)) == ("chatty", 1)


def test_help_lists_what_the_sender_may_do_there(private, group):
    def listed(chat, **options):
        return re.findall(r"^/(\w+)", chat.say("/help", **options)[0], re.M)

    assert listed(private) == ["help", "quiet", "resume", "forgetme"]
    assert listed(group, **AT_HER) == ["help", "forgetme"]
    private.give_role("ann", "owner")
    assert listed(private)[4:] == ["status", "why", "wake", "approve"]
    assert "/安静" in private.say("/帮助")[0]


def test_commands_are_limited_like_turns(private, configure):
    configure(turns_per_minute=2)
    assert [len(private.say("/help")) for _ in range(3)] == [1, 1, 0]


def test_status_why_and_wake(owner, group, model):
    group.post("nice weather", by="bo")
    assert "she has not been in this talk" in group.say("/why", **AT_HER)[0]
    model.will(calls("persona_decide", {"action": "silence"}))
    group.say("Iris?", by="bo", id="asked", **AT_HER)
    group.post("later", by="cy")
    assert "chose to say nothing" in group.say("/why", reply_to="asked", **AT_HER)[0]
    presence.change(owner.persona.pk, asleep_until=timezone.now() + timedelta(hours=3))
    assert "Tokens today: 110" in (status := owner.say("/status")[0])
    assert status.startswith("She is asleep until")
    assert "Tokens" not in group.say("/status", **AT_HER)[0]
    assert owner.say("/wake") == ["She is awake."]
    assert not presence.presence_of(owner.persona.pk).is_asleep


@pytest.mark.parametrize("kind", ["private", "group"])
def test_forgetme_asks_first_and_then_forgets_every_chat(private, group, model, recalled, kind):
    chat = private if kind == "private" else group
    private.say("my locker code is zanzibar")
    group.post("I keep zanzibar bees")
    group.post("and I keep hens", by="bo")
    assert "Answer yes" in chat.say("/forgetme", **AT_HER)[0]
    assert chat.say("no") == ["I have forgotten nothing."]
    chat.say("/forgetme", **AT_HER)
    group.post("yes", by="bo")
    assert not Operation.objects.exists()
    chat.post("yes")
    operations.run(Operation.objects.get().pk)
    assert chat.deliver() == ["It is done: I have forgotten you."]
    assert not Message.objects.filter(text__contains="zanzibar").exists()
    assert [person.name for person in Person.objects.all()] == ["Bo"]
    assert "hens" in recalled("qq:garden", "hens")[0]["text"]
    assert len(model.requests) == 1


def heard(connection, text, sender="7", chat="group:1", **fields):
    said = Said(chat=chat, is_private="private" in chat, id=f"{text}{sender}", sender_id=sender, text=text, **fields)
    arrivals.store_message(connection.pk, arrivals.tidied(connection, said), ())
    return Message.objects.filter(sender=None).order_by("pk").values_list("text", flat=True).last()


def test_a_claim_code_works_once_in_a_chat_that_is_not_approved_yet(persona, clock):
    qq = services.connect(persona, "onebot11")
    code = re.search(r"/claim (\w{10})", signed_in().post(f"{HER}platforms/", {"claim": ""}).text)[1]
    assert "/claim" not in signed_in(read_only=True).post(f"{HER}platforms/", {"claim": ""}).text
    assert heard(qq, "/claim AAAAAAAAAA") is None
    admissions.decide(qq, kind="private", subject="6", state="blocked")
    assert heard(qq, f"/claim {code}", sender="6") is None
    assert heard(qq, f"/claim {code.lower()}").startswith("You are now my owner")
    assert heard(qq, f"/claim {code}", sender="8", mentions_her=True).startswith("That code is wrong")
    assert list(Person.objects.filter(role="owner").values_list("identities__external_id", flat=True)) == ["7"]
    assert set(qq.admissions.filter(state="approved").values_list("subject", flat=True)) == {"7", "group:1"}
    late = claims.new_code(persona.pk)
    clock.jump(minutes=31)
    assert heard(qq, f"/认领 {late}", sender="8", mentions_her=True).startswith("认领码不对")


def test_her_owner_approves_a_chat_and_a_held_call_in_private(owner, group, model, workspace):
    qq = services.connect(owner.persona, "onebot11", platform="napcat")
    heard(qq, "hello", chat_name="Bees\n/approve chat 99")
    (workspace / "old.txt").write_text("old")
    call = {"tool": "file_delete", "arguments": {"path": "old.txt"}, "line": "", "seconds": 600}
    held = confirmations.hold(persona_id=owner.persona.pk, channel=None, requester=None, **call)
    chat = Admission.objects.get()
    assert owner.say("/approve")[0].split("\n")[:2] == [
        f'chat {chat.pk}: the group "Bees\\n/approve chat 99", "napcat:group:1"',
        f'call {held.pk}: file_delete with {{"path": "old.txt"}}',
    ]
    assert group.say(f"/approve chat {chat.pk}", **AT_HER) == ["Send me that in private."]
    assert Chat(owner.persona, "qq:bo", "private", "bo").say(f"/approve call {held.pk}") == [
        "Only my owner can do that."
    ]
    assert owner.say(f"/批准 聊天 {chat.pk}") != []
    assert Admission.objects.get().state == "approved"
    assert owner.say(f"/approve call {held.pk}")[0].endswith("It will run.")
    assert owner.say(f"/deny call {held.pk}")[0].startswith("Nothing waits under")
    runner.run_lane(owner.persona.pk, None)
    assert not (workspace / "old.txt").exists()


def test_what_needs_the_operator_reaches_her_owner_once(owner, group, model, configure, clock):
    def told():
        alerts.send()
        return owner.deliver()

    owner.say("hello")
    assert told() == []
    model.will(refuses(401, "bad key hunter2-very-secret"))
    group.say("Iris?", by="bo", **AT_HER)
    assert told() == ["The model endpoint main refuses its API key. Give it a new one under Models."]
    assert told() == []
    bridge = services.connect(owner.persona, "onebot11", platform="napcat")
    for minutes, expected in ((0, 1), (5, 0), (31, 1)):  # a line that flaps is told of once
        Connection.objects.filter(pk=bridge.pk).update(reported="online")
        clock.traveller.shift(timedelta(minutes=minutes))
        told()
        Connection.objects.filter(pk=bridge.pk).update(reported="failed")
        assert sum("napcat is signed out" in each for each in told()) == expected
    configure(daily_token_budget=120)
    assert told() == ["Today's budget is spent. Until midnight she answers only her owners."]
    configure(daily_token_budget=0)
    model.will(says("Back."))
    owner.say("hello again")
    assert "API key" not in model.text_of()


def test_a_disabled_persona_answers_only_her_owners_commands(owner, persona):
    controls.disable(persona.pk)
    assert Chat(persona, "qq:bo", "private", "bo").say("/help") == []
    assert owner.say("/status")[0].startswith("She is switched off.")
