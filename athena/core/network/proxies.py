"""The proxy rule: which proxy, if any, a request goes through."""

from contextlib import suppress
from ipaddress import ip_network
from urllib.parse import urlsplit
from urllib.request import getproxies

from athena.core.network import hosts
from personas.errors import AthenaError

# Every SOCKS proxy is given the name to resolve, since this machine's own answers may be what is blocked.
_SCHEMES = {"http": "http", "https": "https", "socks": "socks5h", "socks5": "socks5h", "socks5h": "socks5h"}
_PORTS = {"http": 80, "https": 443, "socks5h": 1080}
_LOCAL = ("localhost", "127.0.0.1", "::1", ".local", "10.0.0.0/8", "172.16.0.0/12", "192.168.0.0/16")


class UnusableProxy(AthenaError):
    def __init__(self, source: str) -> None:
        # It never quotes the value: in one that cannot be parsed, any part may be the password.
        super().__init__(
            f"{source} is not a usable proxy. Write it as http://HOST:PORT or socks5://HOST:PORT,"
            " and percent-encode special characters in its password."
        )


def proxy_for(url: str, own: str = "") -> str | None:
    """None to go direct. `own` is a connection's own proxy, which takes the place of the environment's."""
    parts = urlsplit(url)
    host, scheme = (parts.hostname or "").rstrip("."), "https" if parts.scheme in ("https", "wss") else "http"
    if hosts.is_local(host):
        return None
    if own:
        return parsed(own, "The connection's proxy")
    written = getproxies()
    if any(_covers(each, host, parts.port or _PORTS[scheme]) for each in _exceptions(written)):
        return None
    return _chosen(written, scheme)


def http_proxy_for(url: str) -> str | None:
    """For a client that cannot speak SOCKS. It goes direct, which may work, where the proxy surely would not."""
    proxy = proxy_for(url)
    return None if proxy and is_socks(proxy) else proxy


def parsed(written: str, source: str) -> str:
    """In the one spelling that every client is given, with its port."""
    written = written.strip()
    with suppress(ValueError, KeyError):
        parts = urlsplit(written if "://" in written else f"http://{written}")
        scheme = _SCHEMES[parts.scheme]
        is_plain = written.isascii() and written.isprintable() and " " not in written
        if is_plain and parts.hostname and not (parts.path.strip("/") or parts.query or parts.fragment):
            return f"{scheme}://{parts.netloc.rstrip(':')}" + ("" if parts.port else f":{_PORTS[scheme]}")
    raise UnusableProxy(source)


def is_socks(proxy: str) -> bool:
    return proxy.startswith("socks")


def variables() -> dict[str, str]:
    """The rule as another program reads it. ALL_PROXY is spelt out as the other two, since npm passes it over."""
    written = getproxies()
    if "*" in (exceptions := _exceptions(written)):
        return {}
    found = {f"{scheme}_proxy": proxy for scheme in ("http", "https") if (proxy := _chosen(written, scheme))}
    if found:
        found["no_proxy"] = ",".join(dict.fromkeys([*exceptions, *_LOCAL]))
    return found | {name.upper(): value for name, value in found.items()}


def _chosen(written: dict[str, str], scheme: str) -> str | None:
    for kind in (scheme, "all"):
        if written.get(kind, "").strip():
            return parsed(written[kind], f"{kind.upper()}_PROXY")
    return None


def _exceptions(written: dict[str, str]) -> list[str]:
    return written.get("no", "").lower().replace(",", " ").split()


def _covers(exception: str, host: str, port: int) -> bool:
    """One entry of NO_PROXY: `*`, a network, or a host with all that is under it, on one port or on any."""
    if exception == "*":
        return True
    name = exception if hosts.address_in(exception) else exception.removesuffix(f":{port}")
    if address := hosts.address_in(host):
        with suppress(ValueError):
            return address in ip_network(name.strip("[]"), strict=False)
        return False
    return f".{host}".endswith(f".{name.strip('*.')}")
