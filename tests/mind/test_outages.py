"""A message meant for her outlasts a model's outage."""

import pytest

from athena.llm import routing
from athena.llm.models import Endpoint, Route
from athena.mind.models import Turn
from athena.upkeep import status
from tests.console.conftest import HER, signed_in, words_of
from tests.support.chat import Chat
from tests.support.scripted_model import ScriptedModel, calls, calls_several, refuses, says

DOWN = refuses(503, "Overloaded")


@pytest.fixture(autouse=True)
def no_background_work(configure):
    configure(quiet_seconds=10**8)


def woke_her(request):
    return request["messages"][1]["content"].partition("# What has just happened")[2]


def wait(clock, minutes, steps=12):
    for _ in range(steps):
        clock.jump(minutes=minutes / steps)


def test_messages_a_mention_and_a_reminder_are_each_answered_once_after_it(clock, private, group, persona, model):
    bobs = Chat(persona, "irc:bob", "private", "bob")
    reminder = {"action": "schedule", "in_minutes": 0.5, "note": "oven"}
    model.will(calls_several(("persona_decide", reminder), ("send_message", {"text": "Set."})))
    bobs.say("Remind me")
    model.default = DOWN
    assert [private.say("first"), private.say("second"), group.say("Iris, third")] == [[], [], []]
    wait(clock, 1)
    assert "She tries again at" in words_of(signed_in().get(HER))

    model.reset()
    model.default = lambda request: says(*(w for w in ("first", "second", "third", "oven") if w in woke_her(request)))
    wait(clock, 5)
    assert (sorted(private.deliver()), bobs.deliver()) == (["firstsecond", "third"], ["oven"])
    told = [woke_her(request) for request in model.requests]
    assert [("You are late: this has waited" in each) for each in told] == [True] * 3
    assert next(each.index("first") < each.index("second") for each in told if "first" in each)


def test_a_new_message_brings_the_one_that_failed_along(clock, private, model):
    model.will(*[DOWN] * 3)
    assert (private.say("first"), private.say("second")) == ([], ["Hello."])
    assert "first" in woke_her(model.requests[-1])
    wait(clock, 5)
    assert private.deliver() == []


@pytest.mark.parametrize(
    ("kind", "lines_since", "minutes", "is_answered"),
    [
        ("private", 0, 45, True),
        ("private", 0, 61, False),
        ("group", 0, 20, True),
        ("group", 0, 31, False),
        ("group", 20, 6, False),
    ],
)
def test_she_tries_while_an_answer_makes_sense(
    clock, persona, endpoint, model, kind, lines_since, minutes, is_answered
):
    chat, model.default = Chat(persona, "qq:here", kind), DOWN
    chat.say("Iris, are you there?")
    for number in range(lines_since):
        chat.post(f"parcel {number}", by="bob")
    wait(clock, minutes, steps=30)
    assert Turn.objects.count() < 20  # the waits grow
    model.default = says("Here.")
    wait(clock, 20, steps=20)
    assert chat.deliver() == ["Here."] * is_answered


def test_a_new_key_or_a_raised_budget_brings_the_answer_at_once(clock, private, model, endpoint, configure):
    model.default = refuses(401, "Wrong key")
    private.say("Hi")
    wait(clock, 30)
    model.default = says("Here.")
    configure(daily_token_budget=10)
    routing.save_endpoint(endpoint, api_key="a-new-key")
    clock.tick()
    assert (private.deliver(), "daily_token_budget is 10" in Turn.objects.first().error) == ([], True)
    configure(daily_token_budget=None)
    clock.tick()
    assert private.deliver() == ["Here."]


def test_a_request_that_the_model_refuses_gets_one_more_try(clock, private, model):
    model.default = refuses(403, "Flagged by moderation")
    private.say("Hi")
    wait(clock, 10)
    assert len(model.requests) == 2


def test_a_turn_that_had_an_effect_is_not_run_again(clock, private, model):
    model.will(calls("persona_decide", {"action": "goal", "note": "bees"}), *[DOWN] * 3)
    private.say("Hi")
    wait(clock, 10)
    assert (Turn.objects.count(), private.deliver()) == (1, [])


def test_a_confirmed_call_runs_once_and_she_still_says_how_it_went(clock, private, model, workspace):
    private.give_role("ann", "owner")
    model.will(calls("file_write", {"path": "a", "content": "x"}), says("Sure?"), *[DOWN] * 3)
    private.say("Write it")
    private.say("yes")
    (workspace / "a").write_text("changed since")
    wait(clock, 1)
    assert (private.deliver(), (workspace / "a").read_text()) == (["Hello."], "changed since")
    assert '"written": "a"' in woke_her(model.requests[-1])


def test_a_primary_that_fails_while_its_fallback_answers_is_shown_until_it_works(private, persona, model, endpoint):
    spare = ScriptedModel()
    fallback = Endpoint.objects.create(name="spare", base_url=spare.url, model="scripted")
    Route.objects.create(task="reply", endpoint=endpoint, fallback=fallback)
    model.will(refuses(401, "Wrong key"))
    assert private.say("Hi") == ["Hello."]
    spare.close()
    console = signed_in()
    for page in (HER, "/admin/personas/endpoint/"):
        assert "The endpoint main is failing" in words_of(console.get(page))
    assert list(status.persona_status(persona)["failing_endpoints"]) == ["main"]
    private.say("Hi")
    assert "is failing" not in words_of(console.get(HER))
