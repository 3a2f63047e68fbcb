import pytest

from athena.console.settings.options import BEHAVIOUR, BUDGETS, CAPACITIES, RETENTION, SCHEDULE, TOOLS
from athena.mind.context.preview import system_prompt
from athena.mind.prompt.sections import SECTIONS
from personas.config import options_for, own_values
from personas.options import Options
from tests.console.conftest import HER, words_of
from tests.support.scripted_model import calls


def test_every_option_is_on_a_page():
    prompts = ["prompt_sections_off", "prompt_sections", "prompt_file", "prompt_notes"]
    prompts += ["voice", "voice_is_locked", "appearance_is_locked"]
    assert sorted(BEHAVIOUR + BUDGETS + CAPACITIES + TOOLS + RETENTION + SCHEDULE + prompts) == sorted(
        Options.model_fields
    )


def test_options_are_set_for_her_or_for_all_and_emptied_to_inherit(console, persona):
    console.post(f"{HER}behaviour/?scope=all", {"max_bubbles": "2", "fidelity_pass": "True"})
    console.post(f"{HER}behaviour/", {"max_bubbles": "7", "fidelity_pass": "False", "soul_changes": "open"})
    assert own_values(persona) == {"max_bubbles": 7, "fidelity_pass": False, "soul_changes": "open"}
    # The others are not as this page opened with them, and were not touched on it, so they stay.
    console.post(f"{HER}behaviour/", {"initial-max_bubbles": "7", "initial-fidelity_pass": "False"})
    options = options_for(persona.pk)
    assert (options.max_bubbles, options.fidelity_pass, options.soul_changes) == (2, True, "open")


def test_a_bad_value_is_refused_beside_its_field(console, persona):
    form = console.post(f"{HER}capacities/", {"deep_capacity": "3", "summary_tokens": "1"}).context["form"]
    assert (list(form.errors), own_values(persona)) == (["summary_tokens"], {})


def test_sections_are_switched_off_and_replaced(console, persona, configure):
    written = {f"use_{name}": "on" for name in SECTIONS if name != "lore"} | {
        f"initial-use_{name}": "True" for name in SECTIONS
    }
    configure(prompt_notes="No spoilers.")  # by someone else, after the page was opened
    assert "The section `identity`, line 1" in console.post(f"{HER}prompt/", written | {"text_identity": "{% if"}).text
    console.post(f"{HER}prompt/", written | {"text_identity": "Night shift, {{ her.name }}."})
    prompt = system_prompt(persona)
    assert (prompt.startswith("Night shift, Iris."), "orchard" in prompt, prompt.endswith("No spoilers.")) == (
        True,
        False,
        True,
    )


@pytest.mark.parametrize(
    ("tool", "arguments", "role", "verdict"),
    [
        ("file_read", "", "guest", "Allowed"),
        ("file_write", '{"path": "a", "content": "b"}', "guest", "Not for a guest"),
        ("file_write", '{"content": "MKFS now"}', "owner", "Forbidden an argument matches the pattern 'mkfs'"),
        ("send_message", '{"text": "mkfs"}', "guest", "Allowed speaking in the current channel"),
        ("send_message", '{"text": "hi", "channel": "qq:1"}', "owner", "Needs a yes it reaches beyond"),
        ("launch_rocket", "", "", "Needs a yes it is neither listed nor built in"),
    ],
)
def test_a_call_is_tried_against_the_rules(console, tool, arguments, role, verdict):
    response = console.get(f"{HER}safety/", {"tool": tool, "arguments": arguments, "role": role})
    assert f"Nothing is run. {verdict}" in words_of(response)


def test_levels_follow_the_file_and_interceptions_are_listed(console, private, model, settings):
    settings.ATHENA_SAFETY_FILE.write_text("tools:\n  forbidden: [memory_read]\n")
    model.will(calls("memory_search", {"query": "owls"}))
    private.say("Think hard")
    settings.ATHENA_SAFETY_FILE.write_text("tools: [")
    shown = words_of(console.get(f"{HER}safety/"))
    assert "the last valid rules stay in force" in shown
    assert "memory_search Forbidden memory_read is listed as forbidden" in shown
    assert "Recent interceptions Forbidden memory_search" in shown
