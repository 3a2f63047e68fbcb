"""Each kind of outgoing traffic, through a real proxy."""

import asyncio
import hashlib
import os
import socket
import ssl
import subprocess
import sys

import psutil
import pytest
from websockets.asyncio.server import serve

from athena.core import network
from athena.core.network import sessions
from athena.core.storage.bucket import Bucket
from athena.gateway.link import GatewayLink
from athena.launch import programs
from athena.tools.mcp import sessions as mcp_sessions
from athena.tools.mcp.config import McpServer, ServerSettings
from athena.tools.models import Service
from athena.tools.services import service_client
from athena.tools.web.pages import fetch
from channels_app.models import Connection
from channels_app.platforms import http
from channels_app.platforms.discord.client import Client as DiscordClient
from channels_app.platforms.interface import TryLater
from personas.errors import AthenaError
from tests.platforms.peers.base import free_port
from tests.support.installation import ROOT, eventually
from tests.support.proxy import proxying
from tests.support.serving import serving


def as_a_platform(url):
    async def ask():
        async with sessions.session() as session:
            return (await http.request(session, "GET", url)).json

    return asyncio.run(ask())


def as_a_service(url):
    return service_client.request(Service(kind="search", provider="searxng", base_url=url), "GET", "/").at()


@pytest.mark.parametrize("get", [as_a_service, as_a_platform])
def test_a_far_host_goes_through_the_proxy_and_loopback_does_not(proxy, site, get):
    assert get(site.far) == get(site.url) == {"id": 1}
    assert proxy.asked == ["far.test"]
    assert not any("Proxy-Authorization" in each.headers for each in site.seen)


def test_the_proxy_is_chosen_again_at_a_redirect(proxy, site):
    with network.client(follow_redirects=True) as client:
        assert client.get(f"{site.url}/to?{site.far}/to?{site.url}").json() == {"id": 1}
    assert (proxy.asked, len(site.seen)) == (["far.test"], 3)


@pytest.mark.parametrize(
    ("get", "never_sent"), [(as_a_service, service_client.ServiceFailed), (as_a_platform, TryLater)]
)
@pytest.mark.parametrize("written", ["http://me:hunter3@{}", "socks5://me:hunter3@{}", "ftp://me:hunter3@{}"])
def test_a_proxy_that_fails_counts_as_never_sent_and_keeps_its_password(monkeypatch, site, get, never_sent, written):
    with proxying("me:hunter2") as proxy:
        monkeypatch.setenv("HTTPS_PROXY", written.format(proxy.place))
        with pytest.raises(never_sent, match="cannot be reached") as raised:
            get(site.far.replace("http", "https"))
    assert "hunter" not in str(raised.value)


@pytest.mark.parametrize("get", [as_a_service, as_a_platform])
@pytest.mark.parametrize("scheme", ["http", "socks5"])
def test_a_proxy_that_is_switched_off_is_named(monkeypatch, site, get, scheme):
    with socket.socket() as unheard:
        unheard.bind(("127.0.0.1", 0))
        place = f"127.0.0.1:{unheard.getsockname()[1]}"
        monkeypatch.setenv("ALL_PROXY", f"{scheme}://me:hunter2@{place}")
        with pytest.raises((service_client.ServiceFailed, TryLater), match=place) as raised:
            get(site.far)
    assert "hunter2" not in str(raised.value)


@pytest.fixture
def tls(tmp_path, monkeypatch):
    """A server's context for far.test, whose certificate is trusted."""
    key, certificate = tmp_path / "key.pem", tmp_path / "certificate.pem"
    command = "openssl req -x509 -newkey ed25519 -nodes -subj /CN=far.test -addext subjectAltName=DNS:far.test"
    subprocess.run([*command.split(), "-keyout", key, "-out", certificate], check=True, capture_output=True)
    monkeypatch.setenv("SSL_CERT_FILE", str(certificate))
    context = ssl.create_default_context(ssl.Purpose.CLIENT_AUTH)
    context.load_cert_chain(certificate, key)
    return context


def test_tls_and_websockets_go_through_the_proxy(proxy, tls):
    async def talk():
        async with serve(lambda peer: peer.send("hello"), "127.0.0.1", 0, ssl=tls) as server:
            place = f"far.test:{server.sockets[0].getsockname()[1]}"
            async with network.async_client() as client, sessions.session() as session:
                assert (await client.get(f"https://{place}")).status_code == 426  # it serves only WebSockets
                async with session.ws_connect(f"wss://{place}", ssl=ssl.create_default_context()) as peer:
                    return await peer.receive_str()

    assert (asyncio.run(talk()), proxy.asked) == ("hello", ["far.test"] * 2)


def test_discords_library_goes_through_the_proxy(proxy, site):
    async def sign_in():
        async with DiscordClient({"proxy": "", "api_url": site.far}) as client:
            return await client.http.static_login("token")

    assert (asyncio.run(sign_in()), proxy.asked) == ({"id": 1}, ["far.test"])


def test_a_connections_own_proxy_carries_its_calls_and_its_downloads(proxy, site, api, names):
    async def use(link):
        async with link:
            await http.request(link.session, "GET", site.far)
            await link.download(site.far)

    def connect(own):
        wish = {"persona": "iris", "adapter": "telegram", "settings": {"token": "1:abc", "proxy": own}}
        return api.post("/api/v1/connections/", wish)

    names["far.test"] = ["198.18.0.5"]
    assert "not a usable proxy" in connect("socks4://127.0.0.1:1").content.decode()
    with proxying() as own:
        asyncio.run(use(GatewayLink(Connection.objects.get(pk=connect(f"socks5://{own.place}").json()["id"]))))
    assert (own.asked, proxy.asked) == (["far.test"] * 2, [])


def test_an_mcp_server_is_reached_through_the_proxy(proxy):
    port = free_port()
    with subprocess.Popen([sys.executable, ROOT / "tests/tools/mcp_server.py", str(port)]) as process:
        try:
            eventually(lambda: psutil.Process(process.pid).net_connections())
            # The SDK's server answers only to its own name.
            entry = ServerSettings(url=f"http://far.test:{port}/mcp", headers={"Host": f"127.0.0.1:{port}"})
            assert mcp_sessions.call_tool(McpServer("box", entry), None, "add", {"a": 2, "b": 3}).content[0].text == "5"
        finally:
            mcp_sessions.close_all()
            process.kill()
    assert set(proxy.asked) == {"far.test"}


def test_a_page_whose_name_has_a_fake_address_is_fetched(proxy, site, names):
    names["far.test"] = ["198.18.0.5"]
    assert fetch(site.far, trusted="").content == b'{"id": 1}'
    assert proxy.asked == ["far.test"]


@pytest.mark.parametrize("host", ["127.0.0.1", "localhost", "router", "nas.local", "inside.test"])
def test_a_private_address_is_refused_behind_a_proxy_and_at_a_redirect(proxy, site, names, host):
    names |= {"far.test": ["198.18.0.5"]} | dict.fromkeys(["router", "nas.local", "inside.test"], ("127.0.0.1",))
    private = site.url.replace("127.0.0.1", host)
    for url in (private, f"{site.far}/to?{private}"):
        with pytest.raises(AthenaError, match="It is a private address"):
            fetch(url, trusted="")
    assert (proxy.asked, len(site.seen)) == (["far.test"], 1)


def test_a_name_that_leads_to_a_private_address_is_refused_with_no_proxy(site, names):
    names["far.test"] = ["127.0.0.1"]
    with pytest.raises(AthenaError, match="It is a private address"):
        fetch(site.far, trusted="")
    assert site.seen == []


def test_a_name_that_cannot_be_judged_is_not_left_to_the_proxy(proxy, site):
    with pytest.raises(AthenaError, match="Name or service not known"):
        fetch(site.far, trusted="")
    assert proxy.asked == []
    assert fetch(site.far, trusted=site.far).content


def test_a_file_that_the_hub_keeps_in_xet_comes_from_the_mirror(proxy, tmp_path):
    def answer(request):
        about = {"X-Repo-Commit": "a" * 40, "ETag": hashlib.sha256(b"weights").hexdigest(), "Content-Length": "7"}
        xet = {"X-Xet-Hash": "b" * 64, "Link": f'<{mirror.url}/xet-read-token>; rel="xet-auth"'}
        return (200, about | xet, b"weights" if request.command == "GET" else b"")

    script = "from django.conf import settings; from athena.llm import hub; import sys;"
    script += "settings.configure(ATHENA_CACHE=sys.argv[1]); print(hub.fetch('a/b', 'c.gguf', print).read_text())"
    with serving(answer) as mirror:
        mirror.RequestHandlerClass.do_HEAD = mirror.RequestHandlerClass.do_GET
        # In a process of its own, since the hub's library reads the environment as it loads.
        environment = {
            "PYTHONPATH": str(ROOT),
            "HF_HOME": str(tmp_path),
            "ALL_PROXY": proxy.url.replace("socks5", "socks"),
        }
        environment["HF_ENDPOINT"] = mirror.url.replace("127.0.0.1", "far.test")
        shown = subprocess.check_output([sys.executable, "-c", script, tmp_path], env=environment, text=True)
    assert shown == "weights\n"
    assert set(proxy.asked) == {"far.test"}
    assert not any("xet" in each.path for each in mirror.seen)


@pytest.mark.parametrize(("host", "proxied"), [("far.test", {"far.test"}), ("127.0.0.1", set())])
@pytest.mark.parametrize("proxy", ["http"], indirect=True)
def test_programs_are_looked_for_at_the_conda_mirror(proxy, monkeypatch, tmp_path, host, proxied):
    def answer(request):
        return (200, {}, {"packages": {}}) if request.path.endswith("/repodata.json") else (404, {}, b"")

    with serving(answer) as mirror:
        mirror.RequestHandlerClass.do_HEAD = mirror.RequestHandlerClass.do_GET
        monkeypatch.setenv("ATHENA_CONDA_MIRROR", f"{mirror.url.replace('127.0.0.1', host)}/cloud/forge")
        with pytest.raises(AthenaError, match="No candidates were found for redis-server"):
            programs.install(programs.REDIS, tmp_path, print)
    assert "/cloud/forge/noarch/repodata.json" in [each.path for each in mirror.seen]
    assert set(proxy.asked) == proxied
    assert {name: value for name, value in os.environ.items() if "_PROXY" in name.upper()} == {"ALL_PROXY": proxy.url}


@pytest.mark.parametrize(("host", "proxied"), [("far.test", ["far.test"]), ("127.0.0.1", [])])
def test_a_bucket_follows_the_rule(monkeypatch, host, proxied):
    with proxying() as proxy, serving(lambda request: (200, {}, b"<ListBucketResult/>")) as store:
        monkeypatch.setenv("HTTP_PROXY", f"http://{proxy.place}")
        address = store.url.replace("127.0.0.1", host)
        bucket = Bucket(endpoint_url=address, bucket_name="files", access_key="a", secret_key="b", region_name="x")
        assert bucket.walk("workspaces") == {}
    assert (proxy.asked, len(store.seen)) == (proxied, 1)


def test_the_embedder_keeps_no_events_to_send_to_its_maker(tmp_path):
    environment = {name: value for name, value in os.environ.items() if not name.startswith(("ORT_", "XDG_", "CI"))}
    code = "import athena.settings, onnxruntime"
    subprocess.run([sys.executable, "-c", code], env=environment | {"HOME": str(tmp_path)}, check=True)
    assert list(tmp_path.rglob("*onnxruntime*")) == []
