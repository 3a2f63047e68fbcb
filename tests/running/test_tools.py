import io
import threading
import wave

from playwright.sync_api import expect

from tests.support.installation import eventually
from tests.support.scripted_model import calls, says
from tests.support.serving import serving


def test_a_plugin_in_a_package_of_its_own_makes_a_scene_that_is_no_chat(server, operator, model):
    assert operator.get("plugins/").json()["results"][0]["package"] == "athena-home 1"
    model.will(calls("switch_lamp", {"room": "hall", "on": True}))
    operator.post("stimuli/", json={"persona": "marit", "kind": "motion", "text": "hall"}).raise_for_status()
    log = server.home / "home-log"
    assert eventually(lambda: log.exists() and log.read_text()).endswith("done switch_lamp\n")
    assert (server.home / "home-hall").exists()
    assert all(words in model.text_of() for words in ('Something is moving in the "hall".', "The hall is dark."))
    operator.say("house:ann", "hello")
    operator.replies("house")
    assert "Your house" not in model.text_of()
    assert "switch_lamp" not in str(model.requests[-1]["tools"])


def test_she_chats_on_during_a_task_and_one_whose_worker_is_killed_is_unknown(server, operator, model):
    def is_the_workers(request):
        return "You are a worker" in request["messages"][0]["content"]

    never = threading.Event()
    model.default = lambda request: says("Late.", gate=never) if is_the_workers(request) else says("Still here.")
    model.will(calls("persona_task", {"action": "start", "text": "Count the ferries."}))
    operator.say("errand:ann", "Could you count the ferries?")
    assert operator.replies("errand") == ["Still here."]
    eventually(lambda: any(map(is_the_workers, model.requests)))
    operator.say("errand:ann", "Are you there?")
    assert operator.replies("errand") == ["Still here."]
    eventually(lambda: operator.turns("errand:ann")[0]["state"] == "done")

    server.child("turns").kill()
    server.query("update tools_delegatedtask set expires_at = now() returning id")  # as 15 s later
    assert operator.replies("errand") == ["Still here."]
    never.set()
    assert "has ended: unknown" in model.text_of()
    assert [each["state"] for each in operator.get("tasks/").json()["results"]] == ["unknown"]
    assert sum(map(is_the_workers, model.requests)) == 1


def test_voice_plays_both_ways_in_the_consoles_chat(server, operator, model, console):
    with wave.open(sound := io.BytesIO(), "wb") as file:
        file.setparams((1, 2, 8000, 0, "NONE", ""))
        file.writeframes(bytes(16_000))
    with serving(
        lambda request: (200, {}, sound.getvalue() if "speech" in request.path else {"text": "Sing!"})
    ) as service:
        for kind in ("speech", "transcription"):
            operator.patch(f"services/{kind}/", json={"base_url": service.url, "is_enabled": True}).raise_for_status()
        model.will(calls("persona_voice", {"text": "La la."}))
        console.goto(f"{server.url}/admin/p/marit/chat/")
        console.locator("#chooser").set_input_files(
            {"name": "a.wav", "mimeType": "audio/wav", "buffer": sound.getvalue()}
        )
        expect(console.locator("#log audio")).to_have_count(2, timeout=30_000)
        for kind in ("speech", "transcription"):
            operator.patch(f"services/{kind}/", json={"is_enabled": False})
    expect(console.locator("#log")).to_contain_text("Sing!")
    eventually(lambda: console.locator("#log audio").evaluate_all("all => all.map(each => each.duration)") == [1, 1])
