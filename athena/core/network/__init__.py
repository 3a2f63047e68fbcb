"""Every outgoing client is made here, so that all of them follow one proxy rule.

`sessions` has the same for aiohttp. It is not imported here, since most web processes never need it.
"""

from athena.core.network.clients import async_client, client

__all__ = ["async_client", "client"]
