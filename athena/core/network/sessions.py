"""aiohttp sessions under the proxy rule, for the platforms, their WebSockets and downloads."""

import socket
from typing import Any

import aiohttp
import aiohttp_socks
from aiohttp.abc import ResolveResult
from aiohttp.connector import Connection
from yarl import URL

from athena.core.network import hosts, proxies

_PROXY_FAILURES = (
    proxies.UnusableProxy,
    aiohttp_socks.ProxyError,
    aiohttp_socks.ProxyConnectionError,
    aiohttp_socks.ProxyTimeoutError,
    EOFError,  # a SOCKS proxy hung up
)


class PrivateAddress(OSError):
    def __init__(self) -> None:
        super().__init__(0, "it is a private address")


def session(*, proxy: str = "", **options: Any) -> aiohttp.ClientSession:
    """For addresses that the operator named. `proxy` is a connection's own."""
    return aiohttp.ClientSession(connector=Connector(proxy), **options)


def public_session(*, proxy: str = "") -> aiohttp.ClientSession:
    """For addresses that anyone may have written. It refuses private ones."""
    return aiohttp.ClientSession(connector=_PublicConnector(proxy), cookie_jar=aiohttp.DummyCookieJar())


class Connector(aiohttp.TCPConnector):
    """The rule is in the connector, since that is all that discord.py lets us give its session."""

    def __init__(self, own_proxy: str = "", **options: Any) -> None:
        super().__init__(**options)
        self.own_proxy = own_proxy
        self.by_proxy: dict[str, aiohttp.TCPConnector] = {}

    async def connect(self, req: aiohttp.ClientRequest, traces: Any, timeout: aiohttp.ClientTimeout) -> Connection:
        place = req.connection_key  # before it holds the proxy's password
        try:
            if (proxy := proxies.proxy_for(str(req.url), self.own_proxy)) is None:
                return await super().connect(req, traces, timeout)
            await self.before_proxying(req)
            return await self._through(proxy, req, traces, timeout)
        except aiohttp.ClientHttpProxyError as error:  # its own text quotes the password
            cause = f"The proxy answered {error.status}."
        except _PROXY_FAILURES as error:
            cause = f"The proxy failed: {error}"
        raise aiohttp.ClientProxyConnectionError(place, OSError(0, cause))

    async def before_proxying(self, request: aiohttp.ClientRequest) -> None:
        """Raises if the proxy must not be asked."""

    async def close(self, *, abort_ssl: bool = False) -> None:
        for connector in self.by_proxy.values():
            await connector.close(abort_ssl=abort_ssl)
        await super().close(abort_ssl=abort_ssl)

    async def _through(
        self, proxy: str, request: aiohttp.ClientRequest, traces: Any, timeout: aiohttp.ClientTimeout
    ) -> Connection:
        if proxy not in self.by_proxy:
            self.by_proxy[proxy] = _socks_connector(URL(proxy)) if proxies.is_socks(proxy) else aiohttp.TCPConnector()
        if not proxies.is_socks(proxy):
            request.update_proxy(URL(proxy), None, None)
        return await self.by_proxy[proxy].connect(request, traces, timeout)


def _socks_connector(proxy: URL) -> aiohttp.TCPConnector:
    assert proxy.host
    assert proxy.port
    return aiohttp_socks.ProxyConnector(proxy.host, proxy.port, username=proxy.user, password=proxy.password, rdns=True)


class _PublicResolver(aiohttp.ThreadedResolver):
    """A direct connection goes to the very addresses that were judged, so no second lookup gets around it."""

    async def resolve(
        self, host: str, port: int = 0, family: socket.AddressFamily = socket.AF_UNSPEC
    ) -> list[ResolveResult]:
        answers = await super().resolve(host, port, family)
        if not (allowed := hosts.fetchable([each["host"] for each in answers])):
            raise PrivateAddress
        return [each for each in answers if each["host"] in allowed]


class _PublicConnector(Connector):
    def __init__(self, own_proxy: str) -> None:
        self.resolver = _PublicResolver()
        super().__init__(own_proxy, resolver=self.resolver)

    async def connect(self, req: aiohttp.ClientRequest, traces: Any, timeout: aiohttp.ClientTimeout) -> Connection:
        if hosts.is_local(req.host):
            raise aiohttp.ClientConnectorError(req.connection_key, PrivateAddress())
        return await super().connect(req, traces, timeout)

    async def before_proxying(self, request: aiohttp.ClientRequest) -> None:
        """A proxy would go wherever the name leads, so a name that cannot be judged here is not passed on."""
        try:
            await self.resolver.resolve(request.host)
        except OSError as error:
            raise aiohttp.ClientConnectorDNSError(request.connection_key, error) from None
