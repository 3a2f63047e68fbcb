from datetime import UTC, datetime, timedelta

import pytest

from athena.mind.attention import lines
from athena.mind.models import Attention, Stimulus
from athena.upkeep import persona_files
from channels_app import chats
from channels_app.models import Message
from memory.search import vectors
from tests.support.scripted_model import calls, says

ENGLISH = [
    ("bob", "the match starts at nine"),
    ("cyd", "I will bring snacks"),
    ("ann", "Iris, why are my bees clustering outside the hive?"),
]
CHINESE = [("bob", "比赛九点开始"), ("cyd", "我带点吃的"), ("ann", "小鸢，我的蜜蜂为什么都聚在蜂箱外面？")]


def talk(group, model, script, reply):
    model.will(says(reply))
    for speaker, text in script:
        group.say(text, by=speaker)


@pytest.mark.parametrize(
    ("script", "reply", "follow_up", "aside"),
    [
        (
            ENGLISH,
            "It is probably too hot. Is the hive in the sun?",
            "yes, the hive gets sun all day",
            "Cyd, which snacks?",
        ),
        (CHINESE, "多半是太热了。蜂箱晒得到太阳吗？", "对，蜂箱一整天都晒太阳", "Cyd你带什么吃的？"),
    ],
)
def test_a_follow_up_with_no_name_wakes_her_and_an_aside_does_not(group, model, script, reply, follow_up, aside):
    talk(group, model, script, reply)
    lines._read.cache_clear()  # as in another process, or after a restart
    theirs, others = group.post(follow_up).attention, group.post(aside, by="bob").attention
    assert (theirs.wake, others.wake, len(model.requests)) == (True, False, 1)
    assert "she was last talking to this person" in theirs.reasons
    assert "it is addressed to someone else" in others.reasons


def test_the_lowest_dial_needs_her_name(group, model):
    talk(group, model, ENGLISH, "Is the hive in the sun?")
    chats.change_settings(group.channel, dial="addressed")
    follow_up = group.post("yes, the hive gets sun all day").attention
    assert (follow_up.wake, follow_up.score > 0.33, group.post("Iris?").attention.wake) == (False, True, True)


def test_her_name_inside_someone_elses_is_not_her_name(group):
    group.post("hello", by="x", name="iris-bot")
    group.post("大家好", by="y", name="小鸢尾")
    assert [group.post(text).attention.wake for text in ("iris-bot: help", "小鸢尾你好", "Iris-chan!")] == [
        False,
        False,
        True,
    ]


def as_log(script):
    start = datetime(2024, 1, 1, tzinfo=UTC)
    return [
        {"id": at, "speaker": who, "time": start + timedelta(seconds=at), "text": text}
        for at, (who, text) in enumerate(script)
    ]


def test_replay_stores_nothing_sees_only_the_past_and_agrees_with_a_live_chat(api, group, model):
    script = [*ENGLISH, ("Iris", "Ann: is the hive in the sun?"), ("ann", "yes, all day"), ("bob", "go team")]

    def replayed(count):
        return api.post(
            "/api/v1/attention/replay/", {"names": ["Iris", "bob"], "messages": as_log(script[:count])}
        ).json()["results"]

    whole = replayed(6)
    assert (Message.objects.count(), len(whole)) == (0, 9)
    assert replayed(5) == [each for each in whole if each["id"] != "5"]
    talk(group, model, ENGLISH, script[3][1])
    live = group.post("yes, all day").attention
    assert {"name": "Iris", "id": "4", "score": pytest.approx(live.score, abs=0.05), "wake": True} in whole


@pytest.fixture
def hears(real_embedder, persona, group):
    interests = "aliases: [小鸢]\ninterests: ['beekeeping, bees, hives and honey']"
    persona_files.edit(persona, changes={"persona.yaml": interests}, author="tests")

    def hears(text, **options):
        message = group.post(text, **options)
        vectors.embed_missing(persona.pk)
        group.work()
        return Attention.objects.get(message=message)

    return hears


@pytest.mark.parametrize(
    "text", ["my hive swarmed yesterday, bees everywhere", "我家的蜜蜂今年产了好多蜂蜜，蜂箱都满了"]
)
def test_she_joins_in_on_an_interest_and_not_on_other_talk(hears, group, model, text):
    for other in ("my printer is jamming again", "明天几点开会", "lol"):
        assert not hears(other).wake
    assert model.requests == []
    joined = hears(text)
    assert (joined.wake, "beekeeping" in str(joined.reasons), group.deliver()) == (True, True, ["Hello."])
    assert "Nobody has addressed you" in model.text_of()


def test_she_leaves_it_when_nobody_takes_her_up(hears, model):
    model.default = calls("persona_decide", {})
    assert hears("my hive swarmed yesterday, bees everywhere").wake
    again = hears("the bees are back in the hive making honey", by="bob")
    assert (again.wake, "led nowhere" in str(again.reasons), len(model.requests)) == (False, True, 1)


def test_she_joins_in_on_nothing_when_muted_turned_down_or_among_bots(hears, api, group):
    assert not hears("bees and honey and hives", by="bot", sender_is_bot=True).wake
    api.post("/api/v1/personas/iris/mute/")
    assert not hears("my hive swarmed yesterday, bees everywhere").wake
    api.post("/api/v1/personas/iris/resume/")
    chats.change_settings(group.channel, dial="attentive")
    assert (hears("the bees are making honey in the hive").wake, Stimulus.objects.count()) == (False, 0)


def test_an_operator_can_try_her_interests_on_a_log(hears, api):
    log = as_log([("ann", "my printer is jamming"), ("bob", "my hive swarmed, bees everywhere"), ("cyd", "问问小鸢")])
    request = {"names": ["her"], "messages": log, "persona": "iris", "reasons": True}
    results = api.post("/api/v1/attention/replay/", request).json()["results"]
    assert [each["wake"] for each in results] == [False, True, True]
    assert "beekeeping" in str(results[1]["reasons"])
