"""Servers that are called, or asked about, through an API of their own."""

import json

import pytest

from athena.llm import routing
from athena.llm.connection_test import Diagnosis, probe
from athena.llm.models import Lesson, ModelCall
from athena.llm.types import Exchange, Reply, ToolRequest
from athena.mind.models import Step
from tests.conftest import FILES
from tests.llm.conftest import TOOLS, change
from tests.support.model_servers import Anthropic, LMStudio, Ollama
from tests.support.scripted_model import count_tokens, refuses
from tests.support.serving import serving


@pytest.fixture
def served(endpoint):
    def served(stand_in, **fields):
        with serving(stand_in) as server:
            change(endpoint, base_url=f"{server.url}/v1", **fields)
            endpoint.refresh_from_db()
            yield stand_in

    return served


@pytest.fixture
def ollama(served):
    yield from served(Ollama(), model="qwen3:8b")


@pytest.fixture
def lm_studio(served):
    yield from served(LMStudio(), model="gemma-3-4b-it")


@pytest.fixture
def claude(served):
    yield from served(Anthropic(), model="claude-sonnet-4-5", provider="anthropic", input_price=3, cached_price=0.3)


def chatter(group):
    for number in range(40):
        group.post(f"Message number {number}. " + "It is about nothing much, at some length. " * 12, by="bob")


@pytest.mark.parametrize(("trained", "window"), [(40_960, 32_768), (4096, 4096)])
def test_ollama_is_told_a_window_that_the_model_has_and_cuts_nothing(group, ollama, trained, window):
    ollama.trained_window = trained
    chatter(group)
    assert group.say("Iris, hello") == ["Hello."]
    [request] = ollama.requests
    assert (request["options"]["num_ctx"], ollama.cut, count_tokens(request) > 4096) == (window, 0, window > 4096)
    assert FILES["soul.md"].strip() in request["messages"][0]["content"]


def test_ollama_thinks_calls_tools_and_is_counted(private, ollama, workspace):
    (workspace / "note.txt").write_text("Buy honey.")
    call = {"function": {"name": "file_read", "arguments": {"path": "note.txt"}}}
    ollama.script += [{"thinking": "I should look.", "tool_calls": [call]}, {"content": "Honey."}]
    assert private.say("What did I note?") == ["Honey."]
    result = ollama.requests[1]["messages"][-1]
    assert (result["tool_name"], "Buy honey." in result["content"]) == ("file_read", True)
    assert Step.objects.earliest("pk").reasoning == "I should look."
    assert set(ModelCall.objects.values_list("completion_tokens", "estimated")) == {(7, False)}


def test_ollama_gets_pictures_a_schema_and_extra_parameters_in_its_own_form(ask, ollama, endpoint):
    change(endpoint, extra_body={"temperature": 0.3, "keep_alive": "1h"})
    ask(pictures=[b"jpeg"], json_schema={"type": "object"})
    [request] = ollama.requests
    assert (request["messages"][1]["images"], request["format"]) == (["anBlZw=="], {"type": "object"})
    assert (request["options"]["temperature"], request["keep_alive"]) == (0.3, "1h")


@pytest.mark.parametrize(("loaded", "window"), [(None, 4096), (6000, 6000)])
def test_she_fits_into_what_lm_studio_has_loaded_and_a_test_says_so(group, lm_studio, endpoint, loaded, window):
    lm_studio.loaded_window = loaded
    chatter(group)
    assert group.say("Iris, hello") == ["Hello."]
    [request] = lm_studio.requests
    assert window / 2 < count_tokens(request) + request["max_tokens"] <= window
    assert probe(routing.profile_of(endpoint)).smaller_window == window


def test_anthropic_takes_the_key_for_its_list_of_models(claude, endpoint):
    endpoint.model = ""
    finding = probe(routing.profile_of(endpoint))
    assert (finding.cause, finding.models) == (Diagnosis.NO_MODEL_CHOSEN, ["claude-sonnet-4-5"])


def test_claude_reads_her_soul_and_the_history_from_its_cache(group, claude):
    chatter(group)
    assert group.say("Iris, hello") == group.say("Iris, again") == ["Hello."]
    second, first = ModelCall.objects.filter(task="reply")
    assert (first.cached_tokens, second.cached_tokens > 0.85 * second.prompt_tokens) == (0, True)
    assert second.cost < first.prompt_tokens * 3 / 1e6 / 3 < first.cost / 3


def test_claude_gets_its_signed_thinking_back_with_a_tools_result(private, claude, workspace):
    thinking = {"type": "thinking", "thinking": "I should look.", "signature": "abc"}
    call = {"type": "tool_use", "id": "toolu_1", "name": "file_read", "input": {"path": "."}}
    overloaded = {"type": "error", "error": {"type": "overloaded_error", "message": "Overloaded"}}
    claude.script += [[thinking, call], [overloaded], [{"type": "text", "text": "Nothing there."}]]
    assert private.say("Anything?") == ["Nothing there."]
    assert claude.requests[-1]["messages"][1] == {"role": "assistant", "content": [thinking, call]}


def test_claude_takes_over_another_providers_calls_and_sees_pictures(ask, claude):
    exchanges = [Exchange(Reply(tool_requests=[ToolRequest(f"functions.look:{n}", "look")]), ["{}"]) for n in (0, 1)]
    assert ask(tools=TOOLS, exchanges=exchanges, pictures=[b"jpeg"]).text == "Hello."
    [request] = claude.requests
    assert request["messages"][0]["content"][-1]["source"]["data"] == "anBlZw=="
    assert "cache_control" in request["messages"][-1]["content"][0]


def test_claude_behind_another_provider_is_asked_to_cache_unless_that_is_refused(ask, model, endpoint):
    history = "".join(f"line {number}\n" for number in range(10))
    ask(user=f"{history}now", lasting=len(history))
    change(endpoint, model="anthropic/claude-sonnet-4.5")
    model.will(refuses(400, "messages.0.content.0.cache_control: Extra inputs are not permitted"))
    ask(user=f"{history}now", lasting=len(history))
    assert [json.dumps(request).count("cache_control") for request in model.requests] == [0, 2, 0]
    assert "".join(part["text"] for part in model.requests[1]["messages"][1]["content"]) == f"{history}now"
    assert Lesson.objects.get().setting == "wants_cache_marks"
