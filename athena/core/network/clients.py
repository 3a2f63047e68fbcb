"""httpx2 clients that choose the proxy anew for each request and each redirect."""

from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

import httpx2

from athena.core.network.proxies import UnusableProxy, proxy_for

_LIMITS = httpx2.Limits(max_connections=None, max_keepalive_connections=100)  # a worker's threads are the limit


def client(**options: Any) -> httpx2.Client:
    """`options` are those of `httpx2.Client`, less the ones that belong to its transport."""
    return httpx2.Client(transport=_Transport(), **options)


def async_client(**options: Any) -> httpx2.AsyncClient:
    return httpx2.AsyncClient(transport=_AsyncTransport(), **options)


class _Transport(httpx2.BaseTransport):
    def __init__(self) -> None:
        self.by_proxy: dict[str | None, httpx2.HTTPTransport] = {}

    def handle_request(self, request: httpx2.Request) -> httpx2.Response:
        with _proxy_of(request) as proxy:
            if proxy not in self.by_proxy:
                self.by_proxy.setdefault(proxy, httpx2.HTTPTransport(proxy=proxy, limits=_LIMITS))
            return self.by_proxy[proxy].handle_request(request)

    def close(self) -> None:
        for transport in self.by_proxy.values():
            transport.close()


class _AsyncTransport(httpx2.AsyncBaseTransport):
    def __init__(self) -> None:
        self.by_proxy: dict[str | None, httpx2.AsyncHTTPTransport] = {}

    async def handle_async_request(self, request: httpx2.Request) -> httpx2.Response:
        with _proxy_of(request) as proxy:
            if proxy not in self.by_proxy:
                self.by_proxy[proxy] = httpx2.AsyncHTTPTransport(proxy=proxy, limits=_LIMITS)
            return await self.by_proxy[proxy].handle_async_request(request)

    async def aclose(self) -> None:
        for transport in self.by_proxy.values():
            await transport.aclose()


@contextmanager
def _proxy_of(request: httpx2.Request) -> Iterator[str | None]:
    """Its failures become httpx2's own errors, from which callers know that the request was never sent."""
    from socksio import SOCKSError

    try:
        proxy = proxy_for(str(request.url))
    except UnusableProxy as error:
        raise httpx2.ProxyError(str(error)) from None
    try:
        yield proxy
    except SOCKSError:
        raise httpx2.ProxyError("The proxy does not speak SOCKS5.") from None
    except httpx2.ConnectError as error:
        if proxy is None:
            raise
        # Or a proxy that is switched off would look like the provider's outage.
        place = proxy.partition("://")[2].rpartition("@")[2]
        raise httpx2.ConnectError(f"{error}, by way of the proxy at {place}") from None
