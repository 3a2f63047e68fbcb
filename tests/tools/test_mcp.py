import ast
import json
import subprocess
import sys
from contextlib import ExitStack
from pathlib import Path

import psutil
import pytest

from athena.mind.models import Turn
from athena.tools.mcp import catalogue, config, sessions
from tests.platforms.peers.base import free_port
from tests.support.installation import eventually
from tests.support.pictures import is_mostly, picture_of
from tests.support.proxy import forget_proxies
from tests.tools.conftest import offered

SERVER = str(Path(__file__).with_name("mcp_server.py"))
STDIO = {"command": sys.executable, "args": [SERVER]}


@pytest.fixture(autouse=True)
def patient(monkeypatch):
    monkeypatch.setattr(catalogue, "FIRST_WAIT_SECONDS", 60)


@pytest.fixture(params=["stdio", "streamable-http", "sse"])
def entry(request):
    if request.param == "stdio":
        yield STDIO
        return
    port = free_port()
    with ExitStack() as stack:
        process = stack.enter_context(subprocess.Popen([sys.executable, SERVER, str(port), request.param]))
        stack.callback(process.kill)
        eventually(lambda: psutil.Process(process.pid).net_connections())
        address = f"http://127.0.0.1:{port}"
        yield {"url": f"{address}/sse"} if request.param == "sse" else {"type": "http", "url": f"{address}/mcp"}


def test_a_server_that_floods_hangs_or_dies_costs_one_tool_error(entry, mcp_json, allow, use, model):
    mcp_json(box=entry | {"timeoutSeconds": 2})
    allow("mcp:box")
    assert use("box__add", {"a": 2, "b": 3}) == {"success": True, "output": "5"}
    assert offered(model)["box__add"]["parameters"]["required"] == ["a", "b"]
    assert "reported an error" in use("box__add", {"a": "two"})["internal_message"]
    assert 1000 < len(use("box__chatter", {"characters": 200_000})["output"]) < 15_000
    assert not use("box__chatter", {"characters": 3_000_000})["success"]
    assert "did not answer in 2 seconds. It may have had its effect" in use("box__hang", {})["internal_message"]
    assert use("box__count", {})["output"] == "1"
    assert "The MCP server failed" in use("box__die", {})["internal_message"]
    assert set(Turn.objects.values_list("state", flat=True)) == {"done"}


def test_a_server_is_behind_the_safety_layer_and_its_switches(
    mcp_json, allow, use, model, api, group, monkeypatch, tmp_path
):
    monkeypatch.setenv("OPENAI_API_KEY", "hunter2-ours")
    monkeypatch.setenv("THEIRS", "hunter2-theirs")
    mcp_json(box=STDIO | {"env": {"KEY": "${THEIRS}"}, "perChannel": True})
    assert use("box__count", {})["error_code"] == "UNAUTHORIZED"

    allow("screenshot", "box__count", "box__environment", "box__die")
    assert [use("box__count", {}, *chat)["output"] for chat in ([], [], [group])] == ["1", "2", "1"]
    shown = use("box__environment", {})["output"]
    assert "'KEY': '[secret]'" in shown
    assert "OPENAI" not in shown
    use("box__die", {})
    assert use("box__count", {})["output"] == "1"

    (tmp_path / "a.png").write_bytes(picture_of("red"))
    assert use("box__browser_take_screenshot", {"path": str(tmp_path / "a.png")})["picture_saved_as"]
    assert is_mostly("red", model.pictures()[0])

    api.post("/api/v1/switches/", {"subject": "mcp:box", "persona": "iris", "is_on": False})
    api.post("/api/v1/switches/", {"subject": "mcp:box", "persona": "iris", "channel": "qq:garden", "is_on": True})
    assert "no tool box__count" in use("box__count", {})["internal_message"]
    assert use("box__count", {}, group)["success"]


def test_a_change_of_tools_is_followed(entry, mcp_json, allow, use):
    mcp_json(box=entry)
    allow("mcp:box")
    assert "no tool box__bleat" in use("box__bleat", {})["internal_message"]
    use("box__learn", {})
    eventually(lambda: config.read().servers[0].fingerprint in sessions.changed)
    assert use("box__bleat", {})["output"] == "baa"


def test_an_older_servers_change_of_tools_is_followed(mcp_json, allow, use, model):
    mcp_json(box={"command": sys.executable, "args": [str(Path(SERVER).with_name("older_mcp_server.py"))]})
    allow("mcp:box")
    use("box__sign_in", {})
    assert use("box__sign_out", {})["success"]
    assert "box__sign_in" not in offered(model, -2)


def test_a_stdio_server_gets_proxies_mirrors_and_certificates_and_no_key(mcp_json, allow, use, monkeypatch):
    forget_proxies(monkeypatch)
    monkeypatch.setenv("ALL_PROXY", "socks5://me:hunter2@proxy.test:7890")
    monkeypatch.setenv("NO_PROXY", "127.0.0.1")
    monkeypatch.setenv("npm_config_registry", "https://mirror.example/npm")
    monkeypatch.setenv("NODE_EXTRA_CA_CERTS", "company.pem")
    monkeypatch.setenv("UV_INDEX_URL", "https://mirror.example/ours")
    monkeypatch.setenv("NPM_CONFIG__AUTHTOKEN", "hunter2")
    monkeypatch.setenv("UV_PUBLISH_TOKEN", "hunter2")
    mcp_json(box=STDIO | {"env": {"UV_INDEX_URL": "x", "HTTP_PROXY": ""}})
    allow("mcp:box")
    shown = use("box__environment", {})["output"]
    given = ast.literal_eval(shown)
    assert given["HTTPS_PROXY"] == given["https_proxy"] == "socks5h://[secret]@proxy.test:7890"
    assert "localhost" in given["NO_PROXY"].split(",")
    assert (given["npm_config_registry"], given["NODE_EXTRA_CA_CERTS"]) == ("https://mirror.example/npm", "company.pem")
    assert (given["UV_INDEX_URL"], given["HTTP_PROXY"], "http_proxy" in given) == ("x", "", False)
    assert "hunter2" not in shown


def test_a_server_that_cannot_start_is_named_and_she_goes_on(mcp_json, private, api, monkeypatch):
    monkeypatch.setattr(catalogue, "FIRST_WAIT_SECONDS", 2)
    mcp_json(gone={"command": "no-such-program"}, mute={"command": "sleep", "args": "60"}, bad={"args": []})
    assert private.say("hello") == ["Hello."]
    listed = {
        each["name"]: (each["state"], each["problem"]) for each in api.get("/api/v1/mcp-servers/").json()["results"]
    }
    assert listed == {
        "gone": ("failed", "The MCP server failed: it could not be started or reached (No such file or directory)."),
        "mute": ("connecting", ""),
        "bad": ("failed", "mcp.json: bad: Give either `command` or `url`."),
    }


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16", "gb18030"])
def test_the_file_is_read_however_it_was_saved(settings, encoding):
    written = {"Servers": {"笔记": {"Command": "uvx", "args": "notes --port 1", "env": {"N": 1}, "cwd": None}}}
    config.path().write_bytes(
        json.dumps(written, ensure_ascii=False, indent="\t").replace("\n", "\r\n").encode(encoding)
    )
    (server,) = config.read().servers
    assert (server.name, server.entry.args, server.entry.env) == ("笔记", ["notes", "--port", "1"], {"N": "1"})
    config.path().write_text('{\n"mcpServers": {,}}')
    assert config.read().problem.startswith("mcp.json, line 2: not valid JSON")
