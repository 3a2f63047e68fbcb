import threading
from datetime import timedelta
from types import SimpleNamespace

import pytest

from athena.console.together.needs import needs_of
from athena.mind import plugin_limits, plugins, stimuli
from athena.mind.hooks import Section, hook
from athena.mind.models import PluginFault, Turn
from athena.mind.registry import Arguments, Result, Tool
from athena.safety.rules import Level
from athena.tools import skills
from tests.tools.conftest import offered

SKILL = (
    "---\nname: honey\ndescription: >\n  How to grade\n  honey.\n---\nHold it up to the light. See grades/amber.md.\n"
)


@pytest.fixture
def honey(settings):
    (folder := skills.folder() / "honey/grades").mkdir(parents=True)
    (folder.parent / "SKILL.md").write_bytes(SKILL.replace("\n", "\r\n").encode("utf-8-sig"))
    (folder / "amber.md").write_text("琥珀" * 3000)
    (folder / "key.md").symlink_to(settings.ATHENA_SAFETY_FILE)


def test_only_a_skills_name_and_description_are_in_the_prompt_until_she_loads_it(honey, use, model):
    loaded = use("activate_skill", {"name": "honey"})
    system = model.requests[0]["messages"][0]["content"]
    assert '"honey": How to grade honey.' in system
    assert "to the light" not in system
    assert loaded["content"].startswith("Hold it up")
    first = use("activate_skill", {"name": "honey", "file": "grades/amber.md"})
    rest = use("activate_skill", {"name": "honey", "file": "grades/amber.md", "offset": first["next_offset"]})
    assert first["content"] + rest["content"] == "琥珀" * 3000
    for outside in ("../../safety.yaml", "grades/key.md", "/etc/hostname"):
        assert "no such file" in use("activate_skill", {"name": "honey", "file": outside})["internal_message"]


def test_a_skill_that_is_off_or_broken_is_not_offered(honey, private, model, api):
    (broken := skills.folder() / "broken").mkdir()
    (broken / "skill.md").write_text("---\nname: x\ndescription: a: b\n---\n")
    api.post("/api/v1/switches/", {"subject": "skill:honey", "is_on": False})
    private.say("hello")
    assert "activate_skill" not in offered(model)
    assert "# Skills" not in model.text_of()
    assert api.get("/api/v1/skills/").json()["results"][0]["problem"].startswith("broken/skill.md, line 3:")


@pytest.fixture
def plug_in():
    def register(**functions):
        hooks = {name: hook(function) for name, function in functions.items()}
        plugins.manager.register(SimpleNamespace(**hooks), "faulty")

    yield register
    plugins.manager.unregister(name="faulty")
    plugin_limits._overruns.clear()


@pytest.fixture
def hang(monkeypatch):
    """It never returns while the test runs, and counts its calls."""
    monkeypatch.setattr(plugin_limits, "HOOK_SECONDS", 1)
    monkeypatch.setattr(plugin_limits, "TOOL_SECONDS", 1)
    over = threading.Event()

    def hang(*_):
        hang.calls += 1
        over.wait()

    hang.calls = 0
    yield hang
    over.set()


def broken(*_):
    raise ValueError("what Ann said")


@pytest.mark.parametrize(
    ("name", "function"),
    [
        *[
            (name, lambda: broken())
            for name in ("tools", "enrich_world", "prompt_sections", "turn_starting", "turn_finished")
        ],
        ("tools", lambda: ["not a tool"]),
        ("tools", lambda: [Tool("send_message", "", Arguments, broken)]),
        ("tools", lambda: [Tool("mine", "", Arguments, broken, applies=broken)]),
        ("tools", lambda: [Tool("mine", "", Arguments, broken, level="safe")]),
        ("enrich_world", lambda: 7),
        ("prompt_sections", lambda: [Section("mine", "{{ nothing.here }}")]),
        ("stimulus_kinds", lambda: {"knock": "{% if %}"}),
    ],
)
def test_a_failing_plugin_is_reported_and_she_goes_on(plug_in, private, persona, model, name, function):
    plug_in(**{name: function})
    private.post("hello")
    stimuli.raise_event(persona_id=persona.pk, channel=private.channel, kind="knock", text="at the door")
    private.work()
    assert private.deliver() == ["Hello."]
    assert "at the door" in model.text_of()
    fault = PluginFault.objects.get()
    assert fault.plugin == "faulty"
    assert "Ann" not in fault.cause


@pytest.mark.parametrize("name", ["tools", "enrich_world", "prompt_sections", "turn_starting", "turn_finished"])
def test_a_hook_that_hangs_is_cut_off_named_and_rested(plug_in, hang, private, persona, monkeypatch, name):
    plug_in(**{name: lambda: hang()})
    assert [private.say("hello"), private.say("again"), hang.calls] == [["Hello."], ["Hello."], 1]
    (fault,) = needs_of(persona)["faults"]
    assert str(fault) == f"faulty, in {name}: It did not return in 1 seconds, and was cut off."
    monkeypatch.setattr(plugin_limits, "REST", timedelta())
    for _ in range(2):  # tried once more, and then no more while two calls are stuck
        assert (private.say("and now?"), hang.calls) == (["Hello."], 2)


def test_a_tool_whose_guard_hangs_does_not_run(plug_in, hang, use):
    ran = []

    def tool(name, **parts):
        return Tool(name, "", Arguments, **{"run": lambda *_: ran.append(name), "level": Level.SAFE} | parts)

    plug_in(tools=lambda: [tool("unsure", applies=hang), tool("unjudged", refine=hang), tool("slow", run=hang)])
    assert "no tool unsure" in use("unsure", {})["internal_message"]
    assert use("unjudged", {})["error_code"] == "FORBIDDEN"
    assert "may or may not have had its effect" in use("slow", {})["internal_message"]
    assert (ran, PluginFault.objects.count(), Turn.objects.exclude(state="done").count()) == ([], 3, 0)


def test_a_hook_in_an_endless_loop_is_stopped(plug_in, hang, private):
    threads = []

    def spin():
        threads.append(threading.current_thread())
        while True:
            pass

    plug_in(turn_starting=spin)
    assert private.say("hello") == ["Hello."]
    threads[0].join(30)
    assert not threads[0].is_alive()


def test_a_plugins_tool_is_judged_bounded_and_may_break(plug_in, use):
    plug_in(
        tools=lambda: [
            Tool("unlisted", "", Arguments, broken),
            Tool("breaks", "", Arguments, broken, level=Level.SAFE),
            Tool("floods", "", Arguments, lambda *_: Result({"text": "x" * 10**6}), level=Level.SAFE),
        ]
    )
    assert use("unlisted", {})["error_code"] == "UNAUTHORIZED"
    assert "The tool broke" in use("breaks", {})["internal_message"]
    assert len(use("floods", {})["shortened"]) < 15_000
    assert not Turn.objects.exclude(state="done").exists()


def test_more_tools_than_the_window_holds_do_not_cost_the_turn(plug_in, private, model):
    plug_in(tools=lambda: [Tool(f"tool{number}", "word " * 300, Arguments, broken) for number in range(90)])
    model.window = 32_768
    assert private.say("hello") == ["Hello."]
    assert ("tool0" in offered(model), "tool89" in offered(model), model.overflows) == (True, False, 0)
