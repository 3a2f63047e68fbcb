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


def test_a_history_is_imported_listed_and_undone_by_command(server, tmp_path):
    (file := tmp_path / "chat.txt").write_text("01/02/2024, 10:00 - Ann: I left my oboe on the ferry")
    hers = ("--persona", "marit")

    def listed():
        return [each["target"] for each in json.loads(server.output("history", "list", *hers))]

    def bring():
        return json.loads(server.output("history", "import", str(file), "--dates", "dmy", *hers))

    first = bring()
    assert (first["added"], first["first"][:7], listed()[0]) == (1, "2024-02", first["import"])
    server.output("history", "undo", first["import"], "--yes", *hers)
    assert (first["import"] in listed(), bring()["added"]) == (False, 1)
