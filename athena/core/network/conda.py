"""rattler's client under the proxy rule."""

import os

from rattler.networking import Client
from rattler.networking.middleware import RetryMiddleware

from athena.core.network import proxies


def client_for(channel: str) -> Client:
    """It takes its proxy from the environment as it is made, so for that moment the environment spells out the rule."""
    wanted = proxies.variables() if proxies.http_proxy_for(channel) else {"NO_PROXY": "*", "no_proxy": "*"}
    written = {name: os.environ.pop(name) for name in list(os.environ) if name.lower().endswith("_proxy")}
    os.environ.update(wanted)
    try:
        return Client([RetryMiddleware()])
    finally:
        for name in wanted:
            del os.environ[name]
        os.environ.update(written)
