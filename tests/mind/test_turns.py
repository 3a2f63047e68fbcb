from datetime import timedelta

import pytest
from django.db.models import F

from athena.llm.models import Endpoint
from athena.mind import stimuli
from athena.mind.models import PromptText, Stimulus, Turn
from athena.mind.turn import retries, runner
from athena.upkeep import persona_files
from personas.errors import Conflict
from tests.conftest import FILES
from tests.support.chat import Chat
from tests.support.scripted_model import calls, refuses, says


@pytest.mark.parametrize("answer", [says("Bees."), calls("send_message", {"text": "Bees."})])
def test_a_plain_reply_costs_one_model_call(private, model, answer):
    model.will(answer)
    assert (private.say("What do you keep?"), len(model.requests)) == (["Bees."], 1)


@pytest.mark.parametrize(
    ("text", "wakes"),
    [
        ("iris: are you there", True),
        ("ask ＩＲＩＳ.", True),
        ("我觉得小鸢说得对", True),
        ("问问Iris吧", True),
        ("the irises are out, Osiris", False),
        ("", False),
    ],
)
def test_in_a_group_only_her_name_costs_a_call(group, model, text, wakes):
    assert (bool(group.say(text)), len(model.requests)) == (wakes, wakes)


def test_a_mention_and_a_quote_of_her_wake_her_but_a_quote_of_another_does_not(group):
    assert group.say("you there?", mentions_persona=True, id="first")
    hers = group.channel.messages.get(sender=None)
    assert group.say("and then?", reply_to=hers.external_id)
    assert not group.say("lol", reply_to="first", by="bob")


@pytest.mark.parametrize("answer", [calls("persona_decide", {"action": "silence"}), says("[silent]")])
def test_she_can_choose_silence(private, model, answer):
    model.will(answer)
    assert (private.say("ok"), len(model.requests), Turn.objects.get().state) == ([], 1, "done")


@pytest.mark.parametrize("answer", [says(""), says("<think>and so")])
def test_an_empty_response_is_a_failure_and_not_her_choice(private, model, answer):
    model.will(answer)
    assert (private.say("Hi"), "neither text nor a tool call" in Turn.objects.get().error) == ([], True)


def test_the_text_of_send_message_streams(private, model, drafts):
    model.will(calls("send_message", {"text": 'One "two" 三 four five six'}))
    [reply] = private.say("Count")
    assert len(drafts) > 2
    assert all(reply.startswith(draft) for draft in drafts)


@pytest.mark.parametrize(
    ("written", "sent"),
    [
        ('<tool_call>{"name": "send_message", "arguments": {"text": "Hi"}}</tool_call>', "Hi"),
        ('```json\n{"name": "send_message", "arguments": {"text": "Hi"}}\n```', "Hi"),
        ("<function=send_message><parameter=text>Hi", "Hello."),
        ("<tool_call>{broken", "Hello."),
    ],
)
@pytest.mark.parametrize("has_tools", [True, False])
def test_tool_syntax_written_as_text_never_reaches_the_chat(private, model, drafts, written, sent, has_tools):
    Endpoint.objects.update(has_tools=has_tools, has_inline_reasoning=False)
    model.will(says(*written))
    assert private.say("Hey") == [sent]
    assert all(sent.startswith(draft) for draft in drafts)


def test_the_loop_is_bounded(private, model, configure):
    configure(max_model_calls=3)
    model.default = lambda request: calls("file_read", {"path": "."})
    assert (private.say("Go"), len(model.requests)) == ([], 3)
    assert "no time left" in model.text_of()
    assert "after 3 model calls" in Turn.objects.get().error


def test_a_failed_turn_says_nothing_in_the_chat_and_can_be_tried_again(private, model):
    model.will(refuses(404, "no such model"))
    assert private.say("Hi") == []
    turn = Turn.objects.get()
    assert (turn.state, "no such model" in turn.error) == ("failed", True)
    retries.retry_now(turn)
    private.work()
    assert private.deliver() == ["Hello."]
    with pytest.raises(Conflict):
        retries.retry_now(turn)


def test_earlier_turns_are_history_with_her_last_two_tool_calls(private, model, workspace):
    for name in "abc":
        (workspace / name).write_text(f"contents of {name}")
    model.will(*[calls("file_read", {"path": name}) for name in "abc"], says("Read them."))
    private.say("Read my files")
    private.say("Thanks")
    assert [message["role"] for message in model.requests[-1]["messages"]] == ["system", "user"]
    shown = model.text_of()
    assert "contents of a" not in shown
    order = ["Read my files", 'you: "Read them."', "Thanks", "contents of b", "contents of c"]
    assert sorted(order, key=shown.index) == order


def test_the_log_of_a_held_call_does_not_tell_her_to_ask_again(private, model, workspace):
    private.say("Hi")
    private.give_role("ann", "owner")
    model.will(calls("file_write", {"path": "a", "content": "x"}), says("Shall I write it?"), says("Written."))
    assert private.say("Write a file")[0].startswith("Shall I write it?")
    assert private.say("yes") == ["Written."]
    private.say("Thanks")
    shown = model.text_of()
    assert ("held for a yes" in shown, '"written": "a"' in shown, "Ask now" in shown) == (True, True, False)


@pytest.mark.parametrize(("text", "is_shown"), [("Remind me at six", True), ("See you at six", False)])
def test_the_call_for_a_reminder_is_spelled_out_only_when_one_may_be_wanted(private, model, text, is_shown):
    private.say(text)
    assert ("may be asking for a reminder" in model.text_of()) == is_shown


def test_prompts_share_their_prefix_and_repeated_text_is_stored_once(group, model):
    for number in range(45):
        group.post(f"line {number}")
    group.say("Iris?")
    group.say("Iris!", by="bob")
    first, second = (request["messages"] for request in model.requests)
    assert first[0] == second[0]
    assert second[1]["content"].startswith(first[1]["content"].partition('"Iris?"')[0])
    assert PromptText.objects.filter(text__contains="distrust umbrellas").count() == 1
    assert PromptText.objects.filter(text__contains='"line 3"').count() == 1


def test_a_new_person_starts_from_the_user_relationship(private, model):
    private.say("Hi")
    assert '"Ann": closeness 1/10, you feel "wary"' in model.text_of()


def test_personas_share_nothing(private, model):
    other = persona_files.create(slug="twin", files=FILES, author="tests")
    private.say("My PIN is 4821", id="1")
    assert Chat(other, "qq:ann", "private").say("Hello", id="1") == ["Hello."]
    assert "4821" not in model.text_of()


def pass_time(seconds):
    Stimulus.objects.update(due_at=F("due_at") - timedelta(seconds=seconds))


def test_a_burst_is_one_turn_that_sees_all_of_it(group, model, configure):
    configure(burst_seconds=10)
    for text in ("hey Iris", "about tomorrow", "are you free"):
        assert group.say(text) == []
        pass_time(7)
    pass_time(4)
    group.work()
    assert (group.deliver(), len(model.requests)) == (["Hello."], 1)
    assert all(text in model.text_of() for text in ("hey Iris", "about tomorrow", "are you free"))


def test_a_flood_waits_and_is_answered_together_while_others_are_answered_at_once(private, persona, model, configure):
    configure(turns_per_minute=2)
    assert [len(private.say(f"spam {number}")) for number in range(5)] == [1, 1, 0, 0, 0]
    assert Chat(persona, "qq:bob", "private", "bob").say("Hi") == ["Hello."]
    pass_time(60)
    private.work()
    assert (private.deliver(), Turn.objects.first().stimuli.count()) == (["Hello."], 3)


def test_an_event_with_no_channel_has_its_own_prompt_and_its_text_goes_nowhere(private, persona, model):
    private.say("A secret")
    stimuli.raise_event(persona_id=persona.pk, channel=None, kind="doorbell", text="It rang", data={"times": 2})
    runner.run_lane(persona.pk, None)
    assert 'kind "doorbell": "It rang", with the data {"times": 2}' in model.text_of()
    assert ("A secret" in model.text_of(), private.deliver()) == (False, [])
