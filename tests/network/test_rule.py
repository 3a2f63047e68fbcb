"""The rule as pure functions. Nothing here opens a connection."""

import ast
import re

import pytest

from athena.core.network import hosts, proxies
from tests.support.installation import ROOT

MAKES_A_CLIENT = re.compile(
    r"httpx2?\.(\w*(Client|Transport)|get|post|put|patch|delete|head|options|request|stream|websocket)"
    r"|aiohttp(_socks)?\.(\w+\.)?(ClientSession|\w*Connector|request)"
    r"|(requests|urllib3|urllib\.request|http\.client|websockets|boto3)\..*"
    r"|rattler\.(\w+\.)*Client.*"
)
MUST_BE_GIVEN_ONE = {
    "openai.OpenAI": "http_client",
    "openai.AsyncOpenAI": "http_client",
    "mcp.client.streamable_http.streamable_http_client": "http_client",
    "rattler.Gateway": "client",
    "rattler.install": "client",
}


def clients_made_in(source):
    nodes, imported = list(ast.walk(ast.parse(source))), {}
    for node in nodes:
        if isinstance(node, ast.Import):
            imported |= {each.asname: each.name for each in node.names if each.asname}
            imported |= {(top := each.name.partition(".")[0]): top for each in node.names}
        elif isinstance(node, ast.ImportFrom):
            imported |= {each.asname or each.name: f"{node.module}.{each.name}" for each in node.names}
    for call in (each for each in nodes if isinstance(each, ast.Call)):
        first, dot, rest = ast.unparse(call.func).partition(".")
        name, given = imported.get(first, "") + dot + rest, [each.arg for each in call.keywords]
        if MAKES_A_CLIENT.fullmatch(name) or (name in MUST_BE_GIVEN_ONE and MUST_BE_GIVEN_ONE[name] not in given):
            yield name


def test_only_the_network_package_makes_clients():
    assert list(clients_made_in("from httpx2 import get as fetch\nfetch('')")) == ["httpx2.get"]
    files = [
        file for package in ("athena", "personas", "memory", "channels_app") for file in (ROOT / package).rglob("*.py")
    ]
    others = [file for file in files if file.parent != ROOT / "athena/core/network"]
    made = {f"{file.relative_to(ROOT)}: {name}" for file in others for name in clients_made_in(file.read_text())}
    assert made == set()


@pytest.mark.parametrize(
    ("variables", "url", "expected"),
    [
        ({}, "https://a.example", None),
        ({"HTTP_PROXY": "http://p:1"}, "https://a.example", None),
        ({"HTTP_PROXY": "p:1"}, "ws://a.example", "http://p:1"),
        ({"https_proxy": "http://p:1/", "HTTPS_PROXY": "q:2", "ALL_PROXY": "r:3"}, "wss://a.example", "http://p:1"),
        ({"all_proxy": "socks://p:1/"}, "https://a.example", "socks5h://p:1"),
        ({"ALL_PROXY": "socks5://u:w@[::1]", "HTTPS_PROXY": ""}, "https://a.example", "socks5h://u:w@[::1]:1080"),
    ],
)
def test_the_proxy_is_chosen_by_scheme(monkeypatch, variables, url, expected):
    for name, value in variables.items():
        monkeypatch.setenv(name, value)
    assert proxies.proxy_for(url) == expected


def test_a_client_that_cannot_speak_socks_is_given_no_socks_proxy(monkeypatch):
    monkeypatch.setenv("ALL_PROXY", "socks5://p:1")
    monkeypatch.setenv("HTTP_PROXY", "http://p:1")
    assert [proxies.http_proxy_for(f"{each}://a.example") for each in ("http", "https")] == ["http://p:1", None]


def test_local_hosts_and_those_in_no_proxy_go_direct(monkeypatch):
    monkeypatch.setenv("ALL_PROXY", "p:1")
    monkeypatch.setenv("no_proxy", "a.example, .B.example,*.c.example,d.example:8443,93.184.216.0/24,2606:2800::1")
    local = ["localhost:11434", "127.0.0.1", "[::1]", "192.168.1.5", "100.64.0.9", "ollama", "nas.local."]
    local += ["host.docker.internal"]
    listed = [
        "a.example",
        "x.a.example",
        "b.example",
        "x.c.example",
        "d.example:8443",
        "93.184.216.9",
        "[2606:2800::1]",
    ]
    assert [each for each in local + listed if proxies.proxy_for(f"https://{each}/")] == []
    assert all(proxies.proxy_for(f"https://{each}/") for each in ("xa.example", "d.example", "93.184.217.9"))
    assert [proxies.proxy_for(f"https://{each}", own="q:2") for each in ("a.example", "ollama")] == ["http://q:2", None]
    monkeypatch.setenv("no_proxy", "*")
    assert (proxies.proxy_for("https://xa.example"), proxies.variables()) == (None, {})


@pytest.mark.parametrize(
    "value",
    ["socks4://me:hunter2@p:1", "http://me:hunter2/x@p:1", "http://me:12#hunter2@p", "me:hunter2@", "hunter2://"],
)
def test_an_unusable_proxy_is_named_without_its_password(monkeypatch, value):
    monkeypatch.setenv("HTTPS_PROXY", value)
    with pytest.raises(proxies.UnusableProxy, match="HTTPS_PROXY is not a usable proxy") as raised:
        proxies.proxy_for("https://a.example")
    assert "hunter2" not in str(raised.value)
    assert raised.value.__context__ is None
    assert proxies.proxy_for("https://localhost") is None


@pytest.mark.parametrize(
    ("answers", "expected"),
    [
        ("198.18.0.5 198.19.255.1", "198.18.0.5 198.19.255.1"),
        ("fdfe:dcba:9876::b4 2001:2::1 93.184.216.34", "fdfe:dcba:9876::b4 2001:2::1 93.184.216.34"),
        ("fc00::7 198.18.0.5", "198.18.0.5"),
        ("fc00::7", ""),
        ("fc00::7 93.184.216.34", ""),
        ("198.18.0.5 10.0.0.1", ""),
        ("93.184.216.34 fd00::1", ""),
    ],
)
def test_a_name_may_lead_to_a_fake_address_and_to_no_private_one(answers, expected):
    assert hosts.fetchable(answers.split()) == expected.split()


def test_a_fake_address_that_is_written_out_is_private_in_any_spelling():
    spellings = ["198.18.0.5", "198.18.0.5.", "198.18.5", "3323068421", "0xc6.0x12.0x0.0x5", "::ffff:198.18.0.5"]
    assert [each for each in [*spellings, "fdfe:dcba:9876::b4", "2001:2::1"] if not hosts.is_local(each)] == []
    assert not any(map(hosts.is_local, ["163.com", "example.xn--fiqs8s", "local.example."]))
