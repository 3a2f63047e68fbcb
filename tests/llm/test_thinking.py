import pytest

from athena.llm.models import ModelCall
from athena.llm.types import Exchange, ModelError
from tests.llm.conftest import TOOLS, change
from tests.support.scripted_model import Answer, refuses, says, tool_deltas

ONLY_THINKS = Answer([{"reasoning_content": "Let me see"}], finish_reason="length")


def test_a_model_that_only_thought_is_asked_to_think_less_and_then_given_more_room(ask, model, endpoint):
    change(endpoint, model="deepseek-v4")
    model.will(ONLY_THINKS, ONLY_THINKS, says("Tea."))
    assert ask().text == "Tea."
    assert [(each.get("thinking"), each["max_tokens"]) for each in model.requests] == [
        (None, 4096),
        ({"type": "disabled"}, 4096),
        (None, 16_384),
    ]
    assert ModelCall.objects.count() == 3


def test_a_server_that_refuses_to_think_less_still_gets_more_room(ask, model, endpoint):
    change(endpoint, model="qwen3")
    model.will(ONLY_THINKS, refuses(400, "Unknown parameter: chat_template_kwargs"), says("Tea."))
    assert ask().text == "Tea."


@pytest.mark.parametrize("task", ["summary", "consolidation"])
def test_half_a_document_is_never_returned(ask, model, task):
    model.default = says("Ann said that", finish_reason="length")
    with pytest.raises(ModelError, match="longest answer"):
        ask(task)
    assert len(model.requests) == 2
    assert ask("reply").text == "Ann said that"


def test_reasoning_details_go_back_whole_and_only_to_the_endpoint_that_signed_them(ask, model, endpoint):
    text, sealed = {"type": "reasoning.text", "index": 0}, {"type": "reasoning.encrypted", "index": 0, "data": "Zm9v"}
    pieces = [text | {"text": "Look "}, text | {"text": "first."}, text | {"signature": "abc"}, sealed]
    deltas = [{"reasoning": each.get("text"), "reasoning_details": [each]} for each in pieces]
    model.will(Answer([*deltas, *tool_deltas("look", {})], finish_reason="tool_calls"))
    reply = ask(tools=TOOLS)
    ask(tools=TOOLS, exchanges=[Exchange(reply, ["{}"])])
    change(endpoint, name="another")
    ask(tools=TOOLS, exchanges=[Exchange(reply, ["{}"])])
    same, another = (request["messages"][2].get("reasoning_details") for request in model.requests[1:])
    assert (same, another) == ([text | {"text": "Look first.", "signature": "abc"}, sealed], None)
    assert reply.reasoning == "Look first."


def test_an_answer_that_ends_in_an_error_is_tried_again(ask, model):
    model.will(says("Hal", finish_reason="error"), says("Whole."))
    assert ask().text == "Whole."


def test_thinking_that_is_only_in_the_total_is_counted(ask, model):
    model.will(says("Tea.", usage={"prompt_tokens": 100, "completion_tokens": 3, "total_tokens": 900}))
    ask()
    assert ModelCall.objects.get().completion_tokens == 800
