"""One simulated week, from Monday noon in UTC, in a group whose clock is Shanghai's."""

from datetime import UTC, datetime

from athena.llm.models import ModelCall
from athena.upkeep import status
from channels_app import chats
from memory.models import DiaryEntry, Interest, SoulProposal
from memory.search import vectors
from tests.memory.conftest import keeps
from tests.support.scripted_model import calls, calls_several, says

SILENCE = calls("persona_decide", {"action": "silence"})
DIARY = keeps(
    diary=[{"text": "They talked about sourdough all evening. I was wrong about umbrellas.", "sources": [1]}],
    interests=[{"text": "sourdough, starters, flour and baking bread", "sources": [1]}],
    soul={"old": "I distrust umbrellas", "new": "I have made peace with umbrellas", "reason": "Ann lent me hers"},
)


def march(day, hour, minute=0):
    return datetime(2030, 3, day, hour, minute, tzinfo=UTC)


def test_a_week_in_her_life(clock, persona, group, private, model, api, configure, real_embedder):
    in_turns = []

    def answer(request):
        system, user = (message["content"] for message in request["messages"][:2])
        if "# Your diary" in system:
            return DIARY if "in a group chat" in user else keeps()
        if "# Thinking back" in system:
            return keeps()
        return says("They bake.") if "running summary" in system else in_turns.pop(0)

    model.default = answer

    # Monday: talk in two languages costs nothing until it is for her. She takes a reminder.
    for speaker, text in [("bob", "my sourdough starter finally rose"), ("li", "我也在学做面包"), ("bob", "nice")]:
        group.say(text, by=speaker)
    chats.change_settings(group.channel, time_zone="Asia/Shanghai")
    assert model.requests == []
    reminder = ("persona_decide", {"action": "schedule", "at": "2030-03-06 08:00", "note": "提醒小李喂酵母"})
    in_turns += [calls(*reminder), calls("send_message", {"text": "好，周三早上八点。", "valence": 0.6})]
    assert group.say("小鸢，周三早上八点提醒我喂酵母", by="li") == ["好，周三早上八点。"]
    in_turns += [says("Good luck on Thursday.")]
    assert private.say("I have an interview on Thursday") == ["Good luck on Thursday."]

    # Monday night: she sleeps, writes her diary, gains an interest and proposes a change. A message waits.
    clock.jump_to(march(4, 15))
    in_turns += [
        calls_several(("send_message", {"text": "Night."}), ("persona_decide", {"action": "sleep", "at": "07:00"})),
    ]
    group.give_role("keeper", "owner")
    assert group.say("Iris, go to bed", by="keeper") == ["Night."]
    clock.jump(minutes=10)
    assert (DiaryEntry.objects.count(), Interest.objects.count(), SoulProposal.objects.get().state) == (1, 1, "waiting")
    assert private.say("Can't sleep") == []

    # Tuesday: she wakes, answers it, and from no chat at all plans to ask Ann about Thursday.
    def on_waking(request):
        user = request["messages"][1]["content"]
        if "in no chat" not in user:
            return says("I was asleep. Better now?")
        assert ("interview" in user, "sourdough" in user) == (False, False)
        plan = {"action": "reach_out", "person": "qq:ann", "note": "See how she is", "at": "2030-03-07 18:00"}
        return SILENCE if request["messages"][2:] else calls("persona_decide", plan)

    model.default = lambda request: on_waking(request) if "tools" in request else answer(request)
    clock.jump_to(march(4, 23))
    model.default = answer
    assert private.deliver() == ["I was asleep. Better now?"]
    assert api.post(f"/api/v1/proposals/{SoulProposal.objects.get().pk}/approve/").status_code == 200

    # Wednesday: the reminder, at eight in Shanghai. Later her new interest draws her in.
    clock.jump_to(march(5, 23, 59))
    in_turns += [says("小李，喂酵母了。")]
    clock.jump(minutes=1)
    assert (group.deliver(), "made peace with umbrellas" in model.text_of()) == (["小李，喂酵母了。"], True)
    clock.jump_to(march(6, 10))
    chats.change_settings(group.channel, dial="chatty")
    group.post("which flour is best for baking sourdough bread with a new starter?", by="bob")
    vectors.embed_missing(persona.pk)
    in_turns += [says("Rye.")]
    clock.tick()
    assert group.deliver() == ["Rye."]

    # Thursday: she writes first, and only in Ann's own chat does she know why it matters.
    clock.jump_to(march(7, 17))
    in_turns += [says("How did the interview go?")]
    clock.jump(hours=1)
    assert private.deliver() == ["How did the interview go?"]
    assert all(text in model.text_of() for text in ("get in touch", "interview on Thursday"))

    # Friday: the budget runs out, she goes quiet, and the operator is told why.
    clock.jump_to(march(8, 9))
    configure(daily_token_budget=6000)
    in_turns += [says("Yes.", usage={"prompt_tokens": 5000, "completion_tokens": 10})]
    assert [private.say("Are you there?"), private.say("Hello?")] == [["Yes."], []]
    assert "daily_token_budget is 6,000" in status.persona_status(persona)["last_failure"]

    # Saturday she is back. Sunday is idle, and free.
    clock.jump_to(march(9, 9))
    in_turns += [says("I'm here.")]
    assert private.say("Iris?") == ["I'm here."]
    clock.jump_to(march(9, 23))
    clock.jump_to(march(11, 12))
    assert (ModelCall.objects.filter(created_at__gte=march(10, 0)).count(), in_turns) == (0, [])
