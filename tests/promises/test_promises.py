"""Released routes and commands keep working. They are compared with the code, so no renewed file hides a break."""

import copy
import json
from functools import reduce

import click
import pytest
from django.core.management import call_command
from django.test import Client
from ruamel.yaml import YAML

from athena.cli import program
from tests.promises import commands, rest
from tests.promises.freeze import RELEASED, SCHEMA, freeze

RELEASES = {file.stem: json.loads(file.read_text()) for file in RELEASED.glob("*.json")}
GONE = object()


@pytest.fixture
def served():
    return Client().get("/api/v1/schema/").json()


def test_the_committed_schema_is_valid_current_and_the_one_served(served, tmp_path):
    call_command("spectacular", validate=True, fail_on_warn=True, file=str(fresh := tmp_path / "openapi.yaml"))
    is_current = fresh.read_bytes() == SCHEMA.read_bytes()
    assert is_current, "Renew it: ./run spectacular --file docs/openapi.yaml"
    assert YAML(typ="safe").load(SCHEMA) == served


def test_no_release_is_broken(served):
    assert "0.1.0" in RELEASES
    for version, record in RELEASES.items():
        assert rest.breaks(record["openapi"], served) == [], version
        assert commands.breaks(record["commands"], commands.described(program)) == [], version


def test_a_release_is_recorded_once(tmp_path, monkeypatch):
    (schema := tmp_path / "openapi.yaml").write_text("paths: {}")
    monkeypatch.setattr("tests.promises.freeze.SCHEMA", schema)
    freeze("9.0", tmp_path)
    record = json.loads((tmp_path / "9.0.json").read_text())
    assert (record["openapi"], "athena serve" in record["commands"]) == ({"paths": {}}, True)
    with pytest.raises(FileExistsError):
        freeze("9.0", tmp_path)


def changed(path, value):
    """What is reported when one value of the first release's schema changes."""
    old = RELEASES["0.1.0"]["openapi"]
    *way, last = (int(step) if step.isdigit() and len(step) == 1 else step for step in path.split())
    holder = reduce(lambda inner, step: inner[step], way, new := copy.deepcopy(old))
    if value is GONE:
        del holder[last]
    else:
        holder[last] = value
    return rest.breaks(old, new)


OUTBOX = "paths /api/v1/outbox/ get"
POSTED = "components schemas PostedMessageRequest"
DELIVERY = "components schemas Delivery"


@pytest.mark.parametrize(
    ("path", "value", "reported"),
    [
        ("paths /api/v1/recall/", GONE, "POST /api/v1/recall/: is gone"),
        ("paths /api/v1/config/ patch", GONE, "PATCH /api/v1/config/: is gone"),
        (f"{OUTBOX} parameters 1", GONE, "query wait is gone"),
        (f"{OUTBOX} parameters 1 required", True, "query wait is newly required"),
        (f"{OUTBOX} parameters 1 schema type", "integer", "query wait was number and is integer"),
        (f"{OUTBOX} parameters 1 schema default", 5, "query wait has another default"),
        (f"{OUTBOX} security", [{"other": []}], "needs other credentials"),
        ("paths /api/v1/config/ patch requestBody required", True, "body is newly required"),
        ("paths /api/v1/messages/ post responses 200", GONE, "answer 200 is gone"),
        (f"{POSTED} properties reply_to", GONE, "body.reply_to is gone"),
        (f"{POSTED} required", ["time"], "body.time is newly required"),
        (f"{POSTED} properties kind enum", ["group"], "body.kind takes fewer values"),
        (f"{POSTED} properties persona enum", ["iris"], "body.persona takes fewer values"),
        (f"{POSTED} properties text maxLength", 10, "body.text has a tighter maxLength"),
        (f"{POSTED} properties text minLength", 1, "body.text has a tighter minLength"),
        (f"{POSTED} properties text pattern", "^a", "body.text has another pattern"),
        (f"{POSTED} properties id format", "uuid", "body.id has another format"),
        (f"{POSTED} properties time nullable", GONE, "body.time may no longer be null"),
        ("components schemas SenderRequest properties id type", "integer", "body.sender.id was string and is integer"),
        (f"{DELIVERY} properties text", GONE, "answer 200.results[].text is gone"),
        (f"{DELIVERY} properties text type", "array", "answer 200.results[].text was string and is array"),
        (f"{DELIVERY} properties text nullable", True, "answer 200.results[].text may now be null"),
        (f"{DELIVERY} required", [], "answer 200.results[].text may now be missing"),
    ],
)
def test_a_break_of_rest_is_found(path, value, reported):
    assert any(line.endswith(reported) for line in changed(path, value))


@pytest.mark.parametrize(
    ("path", "value"),
    [
        ("paths /api/v1/new/", {"get": {"responses": {}}}),
        (f"{OUTBOX} description", "Other words."),
        (f"{POSTED} properties mood", {"type": "string"}),
        (f"{POSTED} properties kind enum", ["group", "private", "forum"]),
        (f"{POSTED} properties text maxLength", GONE),
        (f"{POSTED} required", []),
        (f"{DELIVERY} properties mood", {"type": "string"}),
    ],
)
def test_an_addition_is_no_break(path, value):
    assert changed(path, value) == []


SCOPE = click.Option(["--scope", "-s"], type=click.Choice(["a", "b"]), default="a")
NAME = click.Argument(["name"])


@pytest.mark.parametrize(
    ("parameters", "reported"),
    [
        ([click.Argument(["renamed"], required=False), SCOPE, click.Option(["--new"])], None),
        (None, "is gone"),
        ([SCOPE], "argument 1 is gone"),
        ([NAME, click.Option(["--scope"], default="a")], "-s is gone"),
        ([NAME, SCOPE, click.Argument(["more"])], "argument 2 is newly required"),
        ([NAME, click.Option(["--scope", "-s"], type=click.Choice(["a"]), default="a")], "-s takes less than it did"),
        ([NAME, click.Option(["--scope", "-s"], is_flag=True)], "-s takes less than it did"),
        ([NAME, click.Option(["--scope", "-s"], default="b")], "-s has another default"),
        ([click.Argument(["name"], type=int), SCOPE], "argument 1 takes less than it did"),
    ],
)
def test_a_break_of_a_command_is_found(parameters, reported):
    old = click.Group(commands=[click.Command("token", params=[NAME, SCOPE])])
    new = click.Group(commands=[click.Command("token", params=parameters)] if parameters else [])
    found = commands.breaks(commands.described(old), commands.described(new))
    assert f"athena token: {reported}" in found if reported else found == []
