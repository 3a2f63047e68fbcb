import re

import pytest
from hypothesis import given
from hypothesis import strategies as st

from athena.llm.schemas import parameters_of, wire_name
from athena.llm.types import Exchange
from tests.support.scripted_model import calls

TEXT, NUMBER = {"type": "string"}, {"type": "integer"}


def tool(parameters, name="look"):
    return {"type": "function", "function": {"name": name, "parameters": parameters}}


def an_object(*required, **properties):
    return {"type": "object", "properties": properties} | ({"required": list(required)} if required else {})


def is_plain(schema):
    """What Moonshot and Gemini both take."""
    if "anyOf" in schema:
        return list(schema) == ["anyOf"] and all(map(is_plain, schema["anyOf"]))
    inner = [*schema.get("properties", {}).values(), *([schema["items"]] if schema["type"] == "array" else [])]
    return (
        set(schema) <= {"type", "description", "enum", "items", "properties", "required"}
        and isinstance(schema["type"], str)
        and set(schema.get("required", [])) <= set(schema.get("properties", {}))
        and all(map(is_plain, inner))
    )


@pytest.mark.parametrize(
    ("written", "sent"),
    [
        (None, an_object()),
        (
            an_object(to={"$ref": "#/$defs/Place", "description": "Where."}) | {"$defs": {"Place": TEXT}},
            an_object(to=TEXT | {"description": "Where."}),
        ),
        (
            {"anyOf": [an_object("day", "id", day=TEXT, id=NUMBER), an_object("day", "name", day=TEXT, name=TEXT)]},
            an_object("day", day=TEXT, id=NUMBER, name=TEXT),
        ),
        (
            an_object(seats={"type": ["integer", "null"], "minimum": 1}),
            an_object(seats=NUMBER | {"description": "(minimum: 1)"}),
        ),
        (an_object(kind={"oneOf": [{"const": "a"}, {"const": "b"}]}), an_object(kind=TEXT | {"enum": ["a", "b"]})),
        (an_object("gone", stops={"type": "array"}), an_object(stops={"type": "array", "items": TEXT})),
        (an_object(child={"$ref": "#"}), an_object(child=an_object(child={"type": "object"}))),
    ],
)
def test_a_schema_is_written_out_plainly(written, sent):
    assert parameters_of(tool(written)) == sent


WORDS = st.sampled_from(["string", "object", "array", "null", "#", "#/properties/items", "#/anyOf/0", "items", 1, None])
KEYWORDS = st.sampled_from(["type", "$ref", "anyOf", "oneOf", "allOf", "properties", "items", "required", "enum"])
JUNK = st.recursive(WORDS, lambda inner: st.lists(inner, max_size=3) | st.dictionaries(KEYWORDS, inner, max_size=4))


@given(st.dictionaries(KEYWORDS, JUNK), JUNK)
def test_any_schema_becomes_a_plain_object(root, argument):
    for written in (root, an_object(items=argument)):
        sent = parameters_of(tool(written))
        assert (sent["type"], is_plain(sent)) == ("object", True)


@given(st.text(min_size=1))
def test_any_name_becomes_one_that_every_provider_takes(name):
    assert re.fullmatch(r"[A-Za-z][A-Za-z0-9_-]{2,63}", wire_name(name))
    assert wire_name(name) != wire_name(f"{name}.")


def test_a_renamed_tool_is_called_by_its_own_name(ask, model):
    tools = [tool({}, "12306-mcp__tickets")]
    model.will(lambda request: calls(request["tools"][0]["function"]["name"], {}))
    reply = ask(tools=tools)
    ask(tools=tools, exchanges=[Exchange(reply, ["{}"])])
    offered, called = model.requests[1]["tools"][0], model.requests[1]["messages"][2]["tool_calls"][0]
    assert reply.tool_requests[0].name == "12306-mcp__tickets"
    assert called["function"]["name"] == offered["function"]["name"] != "12306-mcp__tickets"
