"""What every turn pays for, and what is left of a small window. `benchmarks.prefix` measures whole prompts."""

import pytest

from athena.core.text import estimate_tokens, quoted
from athena.upkeep import preparation
from personas.services import get_persona
from tests.support.chat import Chat

WORDY = "That sounds like a long week, and I hope that the weekend is kinder to you than the last one was. " * 2


@pytest.fixture
def chat_with(persona, endpoint):
    preparation.install_bundled_personas()
    return lambda slug: Chat(get_persona(slug), "qq:garden", "group")


def history_lines(model):
    history = model.text_of().partition("\n## ")[2].rpartition("\n## ")[2].partition("\n\n")[0]
    return sum(line.startswith("[") for line in history.splitlines())


@pytest.mark.parametrize("slug", ["marit", "qiaoqiao"])
def test_the_tools_and_the_instructions_stay_small(chat_with, model, slug):
    chat_with(slug).say("hi", mentions_persona=True)
    request = model.requests[-1]
    instructions = request["messages"][0]["content"].rpartition("\n# ")[2]
    assert estimate_tokens(quoted(request["tools"])) < 1260, "Every call pays for these: see Adding a built-in tool"
    assert estimate_tokens(instructions) < 300


@pytest.mark.parametrize(("text", "lines"), [("ok then", 44), (WORDY, 29), (WORDY * 2, 29)])
def test_she_sees_fewer_messages_when_they_are_long_and_never_fewer_than_the_least(chat_with, model, text, lines):
    chat = chat_with("marit")
    for _ in range(43):
        chat.post(text)
    chat.say("hi", mentions_persona=True)
    assert history_lines(model) == lines


@pytest.mark.parametrize(("slug", "line", "fact"), [("marit", "ok then", "Biscuit"), ("qiaoqiao", "好的好的", "豆包")])
def test_4096_tokens_hold_her_soul_her_main_tools_the_talk_and_a_memory(chat_with, endpoint, model, slug, line, fact):
    endpoint.context_window = model.window = 4096
    endpoint.save()
    chat = chat_with(slug)
    chat.post(f"我养的猫叫{fact} my cat is called {fact}")
    for number in range(70):
        chat.post(f"{line} {number}", by="bo")
    chat.say("我养的猫叫什么？ what is my cat called?", mentions_persona=True)

    tools = {each["function"]["name"] for each in model.requests[-1]["tools"]}
    assert tools >= {"send_message", "persona_decide", "memory_search", "memory_forget"}
    assert chat.persona.soul.strip() in model.text_of()
    assert fact in model.text_of()
    assert history_lines(model) >= 25
    assert model.overflows == 0
