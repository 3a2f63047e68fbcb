import json
import socket
import threading

import pytest

from athena.llm import completion, local, routing
from athena.llm.models import Endpoint, ModelCall, Route
from athena.llm.types import BudgetSpent, Exchange, ModelError, ModelNotReady, Reply, ToolRequest
from tests.llm.conftest import TOOLS, change
from tests.support.scripted_model import Answer, refuses, says


def test_a_call_is_recorded_with_what_the_provider_reports(ask, model):
    usage = {"prompt_tokens": 70, "completion_tokens": 5, "prompt_tokens_details": {"cached_tokens": 64}}
    model.will(says("line\u2028", "two", usage=usage))
    assert ask().text == "line\u2028two"
    call = ModelCall.objects.get()
    assert (call.prompt_tokens, call.completion_tokens, call.cached_tokens, call.estimated) == (70, 5, 64, False)
    assert call.seconds >= call.first_token_seconds > 0


@pytest.mark.parametrize("usage", [None, {"prompt_tokens": 0, "completion_tokens": 0}])
def test_missing_usage_is_estimated_and_labelled(ask, model, usage):
    model.will(says("Some words here.", usage=usage))
    ask()
    call = ModelCall.objects.get()
    assert call.estimated
    assert min(call.prompt_tokens, call.completion_tokens) > 0


def test_the_key_is_sent_but_never_stored_or_shown_in_the_clear(ask, model, endpoint):
    model.will(refuses(401, "Incorrect API key: hunter2-very-secret"))
    with pytest.raises(ModelError, match="Check its API key") as raised:
        ask()
    assert model.keys == ["Bearer hunter2-very-secret"]  # and it was not retried
    kept = [raised.value, routing.profile_of(endpoint), *Endpoint.objects.values(), *ModelCall.objects.values()]
    assert "hunter2" not in repr(kept)


def test_an_endpoint_without_a_key_is_not_sent_the_environments(ask, model, endpoint, monkeypatch):
    monkeypatch.setenv("OPENAI_API_KEY", "for-someone-else")
    routing.save_endpoint(endpoint, api_key="")
    ask()
    assert "someone-else" not in model.keys[0]


def test_retries_honour_retry_after_and_are_bounded(ask, model, monkeypatch):
    waits, sleep = [], completion.time.sleep
    monkeypatch.setattr(
        completion.time, "sleep", lambda seconds: waits.append(seconds) if seconds > 1 else sleep(seconds)
    )
    model.will(refuses(429, "slow down", Retry_After=7), says("Hal", is_cut=True), says("Whole."))
    assert (ask().text, waits) == ("Whole.", [7])
    model.default = refuses(500, "down")
    with pytest.raises(ModelError, match="500"):
        ask()
    assert len(model.requests) == ModelCall.objects.count() == 6


def test_a_hanging_model_times_out(ask, model, endpoint, monkeypatch):
    monkeypatch.setattr(completion, "RETRY_DELAYS", ())
    change(endpoint, timeout_seconds=1)
    model.will(says("late", gate=(gate := threading.Event())), says(*"never ending" * 10, pause=0.05))
    for _ in range(2):
        with pytest.raises(ModelError, match="did not answer within 1 s"):
            ask()
    gate.set()


def test_a_task_uses_its_own_endpoint_and_then_its_fallback(ask, model, endpoint):
    with socket.socket() as closed:
        closed.bind(("127.0.0.1", 0))
        dead = Endpoint.objects.create(name="dead", base_url=f"http://127.0.0.1:{closed.getsockname()[1]}", model="m")
        spare = Endpoint.objects.create(name="spare", base_url=model.url, model="small")
        Route.objects.create(task="summary", endpoint=dead, fallback=spare)
        ask("summary"), ask("reply")
    assert [request["model"] for request in model.requests] == ["small", "scripted"]
    assert "cannot be reached" in ModelCall.objects.last().error


@pytest.mark.parametrize(
    ("refusal", "dropped"),
    [
        ("Unrecognized request argument: stream_options", "stream_options"),
        ("Unsupported parameter: 'max_tokens'. Use 'max_completion_tokens' instead.", "max_tokens"),
        ("gemma:2b does not support tools", "tools"),
    ],
)
def test_a_refusal_teaches_a_quirk_once(ask, model, refusal, dropped):
    model.default = lambda request: refuses(400, refusal) if dropped in request else says("Fine.")
    assert [ask(tools=TOOLS).text, ask(tools=TOOLS).text] == ["Fine.", "Fine."]
    assert len(model.requests) == 3


def test_reasoning_and_signatures_go_back_to_providers_that_want_them(ask, model, endpoint):
    signature = {"google": {"thought_signature": "abc"}}
    exchange = Exchange(Reply("", "hmm", [ToolRequest("c1", "look", "{}", signature)]), ["{}"])
    ask(exchanges=[exchange], tools=TOOLS)
    change(endpoint, model="deepseek-reasoner")
    ask(exchanges=[exchange], tools=TOOLS)
    plain, deepseek = (request["messages"][2] for request in model.requests)
    assert ("reasoning_content" not in plain, deepseek["reasoning_content"]) == (True, "hmm")
    assert plain["tool_calls"][0]["extra_content"] == signature


@pytest.mark.parametrize(
    "labels",
    [
        [{"index": 0, "id": "a"}, {"index": 0}, {"index": 1, "id": "b"}],
        [{"id": "a"}, {"id": "a"}, {"id": "b"}],
        [{"index": 0}, {"index": 0}, {"index": 1}],
        [{"index": 0, "id": "a"}, {"index": 0}, {"index": 0, "id": "b"}],
        [{}, {}, {}],
    ],
)
def test_tool_calls_are_assembled_however_they_are_labelled(ask, model, labels):
    functions = [{"name": "one", "arguments": '{"x"'}, {"arguments": ": 1}"}, {"name": "two", "arguments": {"y": 2}}]
    parts = [
        {"tool_calls": [label | {"function": function}]} for label, function in zip(labels, functions, strict=True)
    ]
    model.will(Answer([{"reasoning": "so", "content": None}, *parts], finish_reason=None))
    reply = ask()
    assert [(each.name, json.loads(each.arguments)) for each in reply.tool_requests] == [
        ("one", {"x": 1}),
        ("two", {"y": 2}),
    ]
    assert (len({each.id for each in reply.tool_requests} - {""}), reply.reasoning) == (2, "so")


def test_a_server_that_does_not_stream_is_understood(ask, model):
    model.will(Answer(body={"choices": [{"message": {"content": "All at once.", "reasoning_content": "r"}}]}))
    assert (ask().text, ModelCall.objects.get().state) == ("All at once.", "done")


def test_the_budget_is_checked_before_the_call(ask, model, configure):
    configure(daily_token_budget=4600)
    model.will(says("Dear.", usage={"prompt_tokens": 4000, "completion_tokens": 500}))
    ask()
    with pytest.raises(BudgetSpent, match="4,500 is spent"):
        ask()
    assert len(model.requests) == 1


def test_the_environment_names_the_default_and_a_lone_model_needs_no_name(persona, model, settings):
    settings.ATHENA_ENVIRONMENT_ENDPOINT = {"base_url": model.url, "api_key": "", "model": "", "context_window": 0}
    assert [profile.model for profile in routing.profiles_for("reply", persona.pk)] == ["scripted"]


def test_with_no_endpoint_the_local_model_is_asked_for_on_first_need(persona):
    routing.describe("reply", persona.pk)
    assert not local.is_wanted()
    with pytest.raises(ModelNotReady):
        routing.profiles_for("reply", persona.pk)
    assert local.is_wanted()
