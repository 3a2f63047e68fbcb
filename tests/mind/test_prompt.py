import pytest
from hypothesis import given
from hypothesis import strategies as st

from athena.core.text import clip, estimate_tokens
from athena.llm.models import Endpoint
from athena.mind.context.preview import system_prompt
from athena.mind.models import Turn
from athena.upkeep import persona_files
from personas.errors import Invalid


def test_the_printed_prompt_is_the_one_that_is_sent(private, persona, model):
    private.say("Hi")
    printed = system_prompt(persona)
    assert printed == model.requests[0]["messages"][0]["content"]
    order = ["You are Iris", "distrust umbrellas", "The orchard", "Mind the hive", "whether you are an AI, say so"]
    assert sorted(order, key=printed.index) == order


def test_instructions_follow_the_models_abilities(private, persona, model):
    assert "send_message" in system_prompt(persona)
    Endpoint.objects.update(has_tools=False)
    private.say("Hi")
    assert ("send_message" in model.text_of(), "tools" in model.requests[0]) == (False, False)


def test_sections_can_be_switched_off_replaced_and_added_to(private, model, configure):
    configure(
        prompt_sections_off=["lore", "clock"],
        prompt_sections={"identity": "Be {{ her.name | upper }} on {{ model }}."},
        prompt_notes="No spoilers.",
    )
    private.say("Hi")
    system, user = (message["content"] for message in model.requests[0]["messages"])
    assert (system.startswith("Be IRIS on scripted."), system.endswith("No spoilers.")) == (True, True)
    assert ("The orchard" in system, "# Now" in user) == (False, False)


def test_a_file_replaces_the_whole_prompt_and_its_loss_is_a_clear_error(private, persona, configure, settings):
    with pytest.raises(Invalid, match=r"whole.md: the prompt_file cannot be read"):
        configure(prompt_file="whole.md")
    (settings.ATHENA_HOME / "whole.md").write_text("Only {{ this }}.")
    configure(prompt_file="whole.md", prompt_notes="And this.")
    assert system_prompt(persona) == "Only {{ this }}.\n\n# Notes\n\nAnd this."
    (settings.ATHENA_HOME / "whole.md").unlink()
    assert private.say("Hi") == []
    assert "whole.md" in Turn.objects.get().error


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"prompt_sections_off": ["sole"]}, "no section 'sole'"),
        ({"prompt_sections": {"soul": "a\n{% if %}"}}, "`soul`, line 2"),
        ({"prompt_sections": {"soul": "{{ world.now }}"}}, "'world' is undefined"),
        ({"prompt_sections": {"history": "{{ her.__class__.__mro__ }}"}}, "unsafe"),
        ({"prompt_file": "secret.key"}, ".md or .txt"),
    ],
)
def test_a_bad_override_is_refused_when_it_is_set(configure, change, message):
    with pytest.raises(Invalid, match=message):
        configure(**change)


def test_template_syntax_in_a_soul_or_a_message_stays_text(private, persona, model):
    persona_files.edit(persona, changes={"soul.md": "I am Iris. {{ 6 * 7 }}"}, author="tests")
    private.say("{{ 7 * 7 }} {% raw %}")
    assert all(text in model.text_of() for text in ("{{ 6 * 7 }}", "{{ 7 * 7 }} {% raw %}"))


@given(st.text(max_size=400), st.integers(5, 200))
def test_clipped_text_is_within_its_budget(text, tokens):
    assert estimate_tokens(clip(text, tokens)) <= tokens
    assert estimate_tokens(text) > tokens or clip(text, tokens) == text
