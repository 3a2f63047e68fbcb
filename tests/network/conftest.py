import socket

import pytest

from tests.support.proxy import forget_proxies, proxying
from tests.support.serving import serving


@pytest.fixture(autouse=True)
def names(monkeypatch):
    """A stand-in resolver, which knows only the names that a test puts here. No proxy is set."""
    forget_proxies(monkeypatch)
    known = {"127.0.0.1": ["127.0.0.1"], "localhost": ["127.0.0.1"]}

    def look_up(host, port, *_, **__):
        if (host := host.decode() if isinstance(host, bytes) else host) not in known:
            raise socket.gaierror(socket.EAI_NONAME, "Name or service not known")
        return [(socket.AF_INET, socket.SOCK_STREAM, 6, "", (each, port)) for each in known[host]]

    monkeypatch.setattr(socket, "getaddrinfo", look_up)
    return known


@pytest.fixture(params=["http", "socks5"])
def proxy(request, monkeypatch):
    """The environment's, with a password."""
    with proxying("me:hunter2@") as server:
        server.url = f"{request.param}://me:hunter2%40@{server.place}"
        monkeypatch.setenv("ALL_PROXY", server.url)
        yield server


@pytest.fixture
def site():
    """`far` is an address of it that only the proxy can reach. /to?URL redirects."""

    def answer(request):
        return (302, {"Location": request.path[4:]}, b"") if request.path.startswith("/to?") else (200, {}, {"id": 1})

    with serving(answer) as server:
        server.far = server.url.replace("127.0.0.1", "far.test")
        yield server
