"""Memory through the real background worker, and its pages in the browser."""

import json
import re

from playwright.sync_api import expect

from tests.support.installation import eventually
from tests.support.scripted_model import says


def finished(api, response):
    def receipt():
        found = api.get(f"operations/{response.json()['operation']}/").json()
        return found["state"] not in ("queued", "running") and found

    return eventually(receipt, 300)


def test_history_is_imported_recalled_and_forgotten(operator, model):
    where = {"persona": "marit", "channel": "old:friends"}
    said = ["I left my oboe on the ferry", "Oh no", "The bakery shuts at four"]
    messages = [
        {"id": at, "speaker": "Ann", "time": "2020-01-01T10:00:00", "text": text} for at, text in enumerate(said)
    ]
    assert (
        finished(operator, operator.post("history/", json=where | {"kind": "group", "messages": messages}))["state"]
        == "done"
    )

    def sources():
        return [
            each["sources"] for each in operator.post("recall/", json=where | {"query": "Ann's oboe"}).json()["results"]
        ]

    assert sources()[0] == ["0"]
    assert finished(operator, operator.post("forget/", json=where | {"messages": ["0"]}))["state"] == "done"
    assert (["0"] in sources(), model.requests) == (False, [])


def test_from_a_memory_to_its_source_and_on_to_forgetting_it(server, operator, model, page):
    operator.post("personas/", json={"slug": "keeper", "files": {"soul.md": "I am Keeper."}})
    operator.patch("config/?persona=keeper", json={"quiet_seconds": 1})
    model.will(
        says(json.dumps({"facts": [{"sources": [1], "subject": "P1", "relation": "plays", "value": "<b>bassoon</b>"}]}))
    )
    operator.say("band:all", "I play the <b>bassoon</b>", persona="keeper", kind="group")
    eventually(lambda: operator.get("memories/?persona=keeper").json()["results"])

    page.goto(server.output("login-link").split()[-1])
    page.get_by_role("link", name="Memories").click()
    page.get_by_role("link", name="Ann | plays | <b>bassoon</b>").click()
    expect(page.get_by_text("Ann: I play the <b>bassoon</b>")).to_be_visible()
    page.get_by_role("link", name=re.compile(r"^\d{4}-")).click()
    page.get_by_role("link", name="Forget this message").click()
    expect(page.get_by_text("1 fact")).to_be_visible()
    page.get_by_role("button", name="Forget for good").click()
    eventually(lambda: not operator.get("memories/?persona=keeper").json()["results"])
