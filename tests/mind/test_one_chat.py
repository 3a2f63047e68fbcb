"""A chat changes only that chat."""

from importlib import import_module

import pytest
from django.apps import apps

from athena.api.openai import turns
from athena.mind import stimuli
from athena.mind.life import controls, moods
from athena.mind.models import StopRequest
from memory.models import DiaryEntry, Timer
from personas import mood
from personas.presence import presence_of
from tests.mind.conftest import SILENCE
from tests.mind.test_a_week import DIARY
from tests.support.chat import Chat
from tests.support.scripted_model import calls


@pytest.fixture
def bobs(persona, endpoint):
    return Chat(persona, "qq:bob", "private", "bob")


def test_a_guest_puts_her_to_sleep_in_their_own_chat_alone(clock, group, bobs, decides, model, persona):
    group.say("Iris, it is late")
    decides(group, action="sleep", in_minutes=960)
    assert (bobs.say("Are you up?"), group.say("Iris?", by="cy")) == (["Hello."], [])
    model.will(DIARY)
    clock.jump(hours=15)
    assert (group.deliver(), DiaryEntry.objects.count()) == ([], 1)
    clock.jump(hours=1)
    assert group.deliver() == ["Hello."]


def test_an_owner_or_the_operator_reaches_her_in_that_chat_too(clock, group, decides, persona):
    decides(group, action="sleep", in_minutes=960)
    group.give_role("keeper", "owner")
    assert (group.say("Iris?", by="keeper"), group.say("Iris?")) == (["Hello."], [])
    controls.wake(persona.pk)
    clock.tick()
    assert group.deliver() == ["Hello."]


def test_a_guest_cannot_reach_all_chats_through_a_turn_with_no_chat(clock, group, decides, model, persona):
    decides(group, action="activity", in_minutes=1, note="then sleep all day")
    model.will(calls("persona_decide", {"action": "sleep", "in_minutes": 900}), SILENCE)
    clock.jump(minutes=1)
    assert not presence_of(persona.pk).is_asleep
    model.will(calls("persona_decide", {"action": "sleep", "in_minutes": 480}), SILENCE)
    stimuli.raise_event(persona_id=persona.pk, channel=None, kind="dusk", text="It is dark.")
    clock.tick()
    assert presence_of(persona.pk).is_asleep


@pytest.mark.parametrize("role", ["guest", "owner"])
@pytest.mark.parametrize("is_from_before_the_upgrade", [False, True])
def test_a_reminder_is_dropped_only_by_whoever_asked(group, private, bobs, decides, role, is_from_before_the_upgrade):
    group.give_role("ann", role)
    group.post("hello all", by="bob")
    drop = {"action": "drop", "id": decides(group, action="schedule", in_minutes=60, note="pills")["id"]}
    if is_from_before_the_upgrade:
        Timer.objects.update(asker=None)
        import_module("memory.migrations.0007_timer_askers").find_askers(apps, None)
    assert "belongs to someone else" in decides(bobs, **drop)["internal_message"]
    group.post("Iris, drop Ann's reminder", by="bob")
    assert not decides(group, "Iris, hello", **drop)["success"]
    assert decides(private, **drop)["success"]


def test_a_guest_drops_no_goal_of_another_chat_and_an_owner_drops_anything(group, bobs, decides):
    group.post("hello all", by="bob")
    drop = {"action": "drop", "id": decides(group, action="goal", note="Learn to bake")["id"]}
    assert not decides(bobs, **drop)["success"]
    bobs.give_role("bob", "owner")
    assert decides(bobs, **drop)["success"]


def test_a_guest_cannot_have_her_write_to_someone_else(group, private, bobs, decides):
    for chat in (private, bobs):
        chat.say("Hi")
    group.post("hello all", by="bob")
    asked = [decides(group, action="reach_out", person=whom, note="hi")["success"] for whom in ("bob", "ann")]
    assert asked == [False, True]


@pytest.mark.parametrize("valence", [-1, 1])
def test_no_guest_can_pin_her_mood(clock, group, model, persona, configure, valence):
    configure(quiet_seconds=10**8)
    model.default = calls("send_message", {"text": "Oh.", "valence": valence, "arousal": 1})
    felt = []
    for number in range(20):
        group.say("Iris, listen", by=f"p{number}")
        felt.append(moods.mood_of(persona))
        clock.jump(minutes=15)
    assert 0.3 < max(abs(each.valence) for each in felt) <= 0.5
    assert mood.in_words(felt[-1]) == "steady"


@pytest.mark.parametrize(
    "said",
    ["Please stop messaging me.", "don't text me again", "Leave me alone!", "别再给我发消息了", "以后不要主动找我"],
)
def test_someone_who_says_stop_is_not_written_to_first_until_they_write(clock, private, group, decides, model, said):
    decides(private, action="schedule", repeat="0 * * * *", note="check in")
    private.post(said)
    assert private.say("I mean it") == ["Hello."]
    assert "told you to stop" in decides(group, "Iris?", action="reach_out", person="ann", note="x")["internal_message"]
    stimuli.raise_event(persona_id=private.persona.pk, channel=private.channel, kind="news", text="Tell her.")
    clock.jump(hours=1)
    assert private.deliver() == []
    private.say("Sorry, bad day")
    clock.jump(hours=1)
    assert private.deliver() == ["Hello."]


@pytest.mark.parametrize(
    "said",
    [
        "my ex won't stop texting me",
        "don't text me before 9",
        "never stop messaging me",
        "stop",
        "他叫我别找我妈",
        "别找我借钱",
    ],
)
def test_other_talk_of_stopping_stops_nothing(private, said):
    private.say("Hi")
    private.say(said)
    assert not StopRequest.objects.exists()


def test_a_bare_stop_to_her_own_approach_counts_and_so_does_her_own_judgment(clock, private, bobs, decides):
    decides(private, action="schedule", in_minutes=1, note="check in")
    clock.jump(minutes=1)
    private.say("STOP")
    decides(bobs, "I could do with some distance", action="leave_alone")
    assert StopRequest.objects.count() == 2


def test_a_client_of_v1_is_told_that_she_sleeps_in_its_own_chat_only(private, bobs, decides, persona):
    decides(private, action="sleep", in_minutes=960)
    assert turns.answer_to(bobs.post("Hi").pk, persona.pk) is None
    with pytest.raises(turns.NoAnswer, match="asleep"):
        turns.answer_to(private.post("Hi").pk, persona.pk)
