import base64

import pytest
from django.core.management import call_command

from athena.upkeep import health, persona_files
from channels_app.models import Channel, Message, Token
from tests.conftest import FILES
from tests.upkeep.test_retention import age, prune

MESSAGE = {"persona": "iris", "channel": "qq:garden", "kind": "group", "id": "1", "sender": {"id": "7", "name": "Ann"}}


def post(client, **fields):
    return client.post("/api/v1/messages/", MESSAGE | {"text": "Iris?"} | fields)


def test_an_adapter_posts_claims_and_confirms(client_for, group):
    adapter = client_for("qq")
    first, again = post(adapter), post(adapter, text="changed")
    assert (first.status_code, again.status_code) == (201, 200)
    assert first.json() == again.json()
    assert (first.json()["id"], first.json()["attention"]["wake"]) == ("1", True)
    group.work()
    [delivery] = adapter.get("/api/v1/outbox/?platform=qq").json()["results"]
    assert delivery.items() >= {"persona": "iris", "channel": "qq:garden", "text": "Hello.", "state": "claimed"}.items()
    assert adapter.get("/api/v1/outbox/").json() == {"results": []}
    receipt = f"/api/v1/outbox/{delivery['id']}/receipt/"
    assert client_for("telegram").post(receipt, {"status": "delivered"}).status_code == 403
    assert adapter.post(receipt, {"status": "delivered", "message_id": "2"}).json()["state"] == "delivered"
    assert adapter.post(receipt, {"status": "failed"}).status_code == 409
    assert post(adapter, id="2", text="Hello.").status_code == 200  # the platform's echo of her
    for number, quoted in enumerate(["2", delivery["id"]], 3):
        assert post(adapter, id=number, text="why?", reply_to=quoted).json()["attention"]["wake"]


def test_text_and_time_are_kept_as_given(api):
    post(api, text="  two\nlines ", time="2024-05-01T12:00:00")
    post(api, id="2", text="", time="2024-05-01T20:00:00+08:00")
    stored = [(message.text, message.time.isoformat()) for message in Message.objects.order_by("pk")]
    assert stored == [("  two\nlines ", "2024-05-01T12:00:00+00:00"), ("", "2024-05-01T12:00:00+00:00")]


@pytest.mark.parametrize(
    ("fields", "named"),
    [
        ({"channel": "garden"}, "channel"),
        ({"kind": "room"}, "kind"),
        ({"sender": {"name": "Ann"}}, "sender.id"),
        ({"sender": "Ann"}, "sender"),
        ({"text": "x" * 100_001}, "text"),
        ({"text": "a\x00b"}, "text"),
        ({"text": {"a": 1}}, "text"),
        ({"time": "yesterday"}, "time"),
        ({"time": "0001-01-01T00:00:00"}, "time"),
        ({"id": "x" * 256}, "id"),
    ],
)
def test_a_bad_message_names_its_field_and_stores_nothing(api, fields, named):
    response = post(api, **fields)
    assert (response.status_code, list(response.json()["error"]["fields"])) == (400, [named])
    assert not Channel.objects.exists()


@pytest.mark.parametrize(
    "body", [b"{", b"[]", b"null", b"\xff\xfe\x00", b"[" * 100_000, b"[" * 40 + b"]" * 40, b'"\\ud800"']
)
def test_a_bad_body_gets_the_same_shape_of_error(api, body):
    response = api.generic("POST", "/api/v1/messages/", body, "application/json")
    assert (response.status_code, set(response.json()["error"])) == (400, {"code", "message", "fields"})


def test_a_channel_cannot_change_its_kind(api):
    post(api)
    assert "is a group chat" in post(api, id="2", kind="private").json()["error"]["message"]


def test_unknown_things_are_404_in_the_same_shape(api):
    responses = [post(api, persona="nobody"), api.get("/api/v1/nothing/"), api.get("/api/v1/turns/x/")]
    responses.append(api.post("/api/v1/outbox/5/receipt/", {"status": "failed"}))
    assert [(each.status_code, each.json()["error"]["code"]) for each in responses] == [(404, "not_found")] * 4


@pytest.mark.parametrize("route", ["turns/", "operations/", "personas/iris/revisions/"])
@pytest.mark.parametrize("position", [b"abc", b"%00", b"0001-01-01T00:00%2B23:59"])
def test_a_forged_cursor_is_no_crash(api, route, position):
    response = api.get(f"/api/v1/{route}", {"cursor": base64.b64encode(b"p=" + position).decode()})
    assert (response.status_code, response.json()["error"]["message"]) == (404, "Invalid cursor")


def test_a_memorys_id_of_any_length_is_no_crash(api):
    assert api.post("/api/v1/memories/", {"persona": "iris", "changes": {"let_go": ["9" * 5000]}}).status_code == 400


def test_tokens_are_hashed_and_reach_only_their_scope(client, client_for, persona, private):
    private.say("Hi")
    twin = persona_files.create(slug="twin", files=FILES, author="tests")
    adapter, twins = client_for("qq"), client_for(scope="operator", persona=twin)
    assert "ath_" not in str(list(Token.objects.values()))
    assert client.get("/api/v1/turns/").status_code == 401
    assert client.get("/api/v1/turns/", headers={"Authorization": "Bearer ath_guess"}).status_code == 401
    refused = [
        post(adapter, channel="telegram:1"),
        adapter.get("/api/v1/outbox/?platform=telegram"),
        adapter.get("/api/v1/turns/"),
        adapter.post("/api/v1/people/", {"persona": "iris", "identity": "qq:7", "role": "owner"}),
        post(client_for("qq", scope="client")),
        post(twins),
        twins.get("/api/v1/turns/?persona=iris"),
        twins.get("/api/v1/personas/iris/"),
        twins.get("/api/v1/endpoints/"),
    ]
    assert [response.status_code for response in refused] == [403] * len(refused)
    assert twins.get("/api/v1/turns/").json()["results"] == []


def test_members_join_by_speaking_or_being_added_and_leave(api):
    post(api)
    change = {"persona": "iris", "channel": "qq:garden", "joined": ["8", "9"], "left": ["7", "never-here"]}
    assert api.post("/api/v1/members/", change).json()["members"] == 2
    assert {each.identity.external_id for each in Channel.objects.get().memberships.all()} == {"8", "9"}


def test_a_role_can_be_given_before_she_meets_someone(api):
    given = [
        api.post("/api/v1/people/", {"persona": "iris", "identity": "qq:7", "role": role})
        for role in ("owner", "trusted")
    ]
    post(api)
    [person] = api.get("/api/v1/people/?persona=iris").json()["results"]
    assert [response.status_code for response in given] == [201, 200]
    assert (person["name"], person["role"], person["identities"]) == ("Ann", "trusted", ["qq:7"])


def test_traces_are_whole_newest_first_and_paged(api, private, model, django_assert_max_num_queries):
    for text in ("one", "two", "three"):
        private.say(text)
    with django_assert_max_num_queries(9):
        page = api.get("/api/v1/turns/?persona=iris&limit=2").json()
    turns = page["results"] + api.get(page["next"]).json()["results"]
    assert [turn["stimuli"][0]["text"] for turn in turns] == ["three", "two", "one"]
    [step] = turns[0]["steps"]
    for index, role in enumerate(["system", "user"]):
        sections = [part["text"] for part in step["prompt"] if part["message"] == role]
        assert "\n\n".join(sections) == model.requests[-1]["messages"][index]["content"]
    assert (step["call"]["prompt_tokens"], turns[0]["tool_calls"][0]["verdict"]) == (100, "ALLOWED")
    assert turns[0]["tool_calls"][0]["deliveries"][0]["state"] == "delivered"


def test_a_trace_that_was_pruned_says_so(api, private):
    private.say("Long ago")
    age()
    prune()
    private.say("Today")
    assert [turn["is_pruned"] for turn in api.get("/api/v1/turns/").json()["results"]] == [False, True]


def test_personas_are_made_and_edited(api):
    assert api.post("/api/v1/personas/", {"slug": "wren", "files": {"soul.md": "I am Wren."}}).json()["name"] == "Wren"
    assert api.post("/api/v1/personas/", {"slug": "wren", "files": FILES}).status_code == 409
    assert api.post("/api/v1/personas/", {"slug": "../x", "files": FILES}).status_code == 400
    bad = api.patch("/api/v1/personas/wren/", {"files": {"persona.yaml": "a: 1\nb: ["}})
    assert "persona.yaml, line 2" in bad.json()["error"]["message"]
    api.patch("/api/v1/personas/wren/", {"files": {"persona.yaml": "name: Jenny"}, "reason": "Renamed"})
    assert "You are Jenny" in api.get("/api/v1/personas/wren/prompt/").json()["text"]
    assert [each["reason"] for each in api.get("/api/v1/personas/wren/revisions/").json()["results"]] == [
        "Renamed",
        "Created",
    ]


def test_an_endpoints_key_is_write_only(api, model):
    created = api.post("/api/v1/endpoints/", {"name": "a", "base_url": model.url, "model": "m", "api_key": "hunter2"})
    assert (created.status_code, created.json()["is_default"]) == (201, True)
    assert "hunter2" not in created.text + api.get("/api/v1/endpoints/").text
    assert api.post("/api/v1/routes/", {"task": "summary", "endpoint": "a"}).status_code == 201
    assert api.delete("/api/v1/endpoints/a/").status_code == 409


def test_health_needs_a_worker(client, db):
    assert client.get("/healthz").status_code == 503
    health.pulse("turns")
    assert client.get("/healthz").status_code == 200


def test_every_model_change_has_its_migration(db, capsys):
    call_command("makemigrations", check=True, dry_run=True)
    assert "No changes" in capsys.readouterr().out
