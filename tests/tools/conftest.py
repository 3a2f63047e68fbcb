import json

import pytest

from athena.mind.models import ToolCall
from athena.tools.mcp import catalogue, sessions
from channels_app.models import Transport
from tests.support.chat import Chat
from tests.support.scripted_model import calls, says


@pytest.fixture
def allow(settings):
    """Lists these names as safe."""
    return lambda *names: settings.ATHENA_SAFETY_FILE.write_text(json.dumps({"tools": {"safe": names}}))


@pytest.fixture
def use(private, model):
    """Has her call one tool, and returns its result."""

    def call(name, arguments, chat=private, said="please.", **fields):
        model.script.clear()
        model.will(calls(name, arguments), says("Done."))
        chat.say(f"Iris, {said}", **fields)
        return json.loads(ToolCall.objects.filter(name=name).last().result)

    return call


@pytest.fixture
def use_on_socket(use, persona):
    """In a chat that takes files."""
    chat = Chat(persona, "web:ann", "private")
    return lambda name, arguments: use(name, arguments, chat, transport=Transport.SOCKET)


@pytest.fixture
def mcp_json(settings):
    yield lambda **servers: (settings.ATHENA_HOME / "mcp.json").write_text(json.dumps({"mcpServers": servers}))
    sessions.close_all()
    catalogue._askings.clear()


def offered(model, index=-1):
    return {each["function"]["name"]: each["function"] for each in model.requests[index]["tools"]}
