from datetime import timedelta

import pytest
from django.core.cache import cache
from django.utils import timezone

from athena.llm import routing
from athena.llm.models import Lesson, ModelCall
from athena.llm.types import ModelError
from tests.llm.conftest import TOOLS, change
from tests.support.scripted_model import refuses, says

NO_TOOLS = "gemma:2b does not support tools"
NO_REASONING = (
    "Function tools with reasoning_effort are not supported for gpt-5.6 in /v1/chat/completions. "
    "To use function tools, use /v1/responses or set reasoning_effort to 'none'."
)


def learned():
    return dict(Lesson.objects.values_list("setting", "value"))


def without_tools(request):
    return refuses(400, NO_TOOLS) if "tools" in request else says("Fine.")


@pytest.mark.parametrize(("name", "requests"), [("gpt-5.6-terra", 2), ("my-deployment", 3)])
def test_gpt_5_6_keeps_its_tools_under_any_name(ask, model, endpoint, name, requests):
    def answer(request):
        is_refused = "tools" in request and request.get("reasoning_effort") != "none"
        return refuses(400, NO_REASONING) if is_refused else says("Fine.")

    change(endpoint, model=name)
    model.default = answer
    ask(tools=TOOLS), ask()
    assert len(model.requests) == requests
    assert ("tools" in model.requests[-2], "reasoning_effort" in model.requests[-1]) == (True, False)
    assert "has_tools" not in learned()


@pytest.mark.parametrize(
    "refusal",
    [
        NO_REASONING,
        "tools.function.parameters is not a valid moonshot flavored json schema: anyOf is not supported",
        "Invalid 'tools[3].function.name': this character is not supported",
    ],
)
def test_a_complaint_about_one_tool_does_not_take_them_all_away(ask, model, refusal):
    model.default = lambda request: refuses(400, refusal) if "tools" in request else says("Fine.")
    with pytest.raises(ModelError, match="400"):
        ask(tools=TOOLS)
    assert learned() == {}


def test_a_lesson_is_stored_with_its_reason_and_outlasts_redis(ask, model, api):
    model.default = without_tools
    ask(tools=TOOLS)
    cache.clear()
    ask(tools=TOOLS)
    assert len(model.requests) == 3
    [shown] = api.get("/api/v1/endpoints/main/").json()["lessons"]
    assert (shown["setting"], shown["value"], NO_TOOLS in shown["words"]) == ("has_tools", False, True)


def test_a_lost_ability_is_tried_again_after_an_hour(ask, model):
    model.will(without_tools)
    ask(tools=TOOLS)
    Lesson.objects.update(learned_at=timezone.now() - timedelta(minutes=61))
    cache.clear()
    ask()
    assert learned() == {"has_tools": False}  # a request with no tools shows nothing
    ask(tools=TOOLS)
    assert ("tools" in model.requests[-1], learned()) == (True, {})


@pytest.mark.parametrize("edit", [routing.save_endpoint, lambda endpoint: change(endpoint, model="newer")])
def test_a_changed_endpoint_starts_afresh(ask, model, endpoint, edit):
    model.will(without_tools)
    ask(tools=TOOLS)
    edit(endpoint)
    ask(tools=TOOLS)
    assert ("tools" in model.requests[-1], learned()) == (True, {})


def test_a_stored_reason_holds_neither_the_key_nor_the_chat(ask, model):
    model.will(refuses(400, f"{NO_TOOLS}; key hunter2-very-secret; input: my PIN is 4711, 别告诉别人"))
    ask(user='Ann: "my PIN is 4711, 别告诉别人"', tools=TOOLS)
    words = Lesson.objects.get().words
    assert [part for part in (NO_TOOLS, "hunter2", "4711", "告诉") if part in words] == [NO_TOOLS]


@pytest.mark.parametrize(
    ("refusal", "window"),
    [
        ("Invalid request: Your request exceeded model token limit: 8192", 8192),
        ("Prompt exceeds max length", None),
        ("Total tokens of image and text exceed max message tokens", None),
        ("prompt is too long: 21000 tokens > 20000 maximum", 20_000),
    ],
)
def test_an_overflow_shrinks_the_window_and_leaves_her_sight(ask, model, refusal, window):
    model.will(refuses(400, refusal))
    ask(pictures=[b"jpeg"])
    assert list(learned()) == ["context_window"]
    assert learned()["context_window"] == window if window else learned()["context_window"] < 8192


@pytest.mark.parametrize(
    ("refusal", "is_the_key"),
    [
        ("Country, region, or territory not supported", False),
        ('Your chosen model requires moderation and your input was flagged: "my api key is"', False),
        ("Your API key was reported as leaked. Please use another API key.", True),
    ],
)
def test_a_403_stops_background_work_only_if_it_is_about_the_key(ask, model, refusal, is_the_key):
    model.will(refuses(403, refusal))
    with pytest.raises(ModelError):
        ask()
    assert ModelCall.objects.get().key_was_refused == is_the_key
    if is_the_key:
        with pytest.raises(ModelError, match="was not called"):
            ask()
    else:
        assert ask().text == "Hello."
