"""Memory through the real background worker."""

import json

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


def test_a_quiet_chat_is_consolidated(operator, model):
    operator.post("personas/", json={"slug": "keeper", "files": {"soul.md": "I am Keeper."}})
    operator.patch("config/?persona=keeper", json={"quiet_seconds": 1})
    model.will(
        says(json.dumps({"facts": [{"sources": [1], "subject": "P1", "relation": "plays", "value": "bassoon"}]}))
    )
    told = operator.say("band:all", "I play the bassoon", persona="keeper", kind="group").json()["id"]
    [memory] = eventually(lambda: operator.get("memories/?persona=keeper").json()["results"])
    assert (memory["text"], memory["sources"][0]["id"]) == ("Ann | plays | bassoon", told)
