"""What a stdio server inherits, so that npx and uvx can fetch it. None of Athena's keys is among it."""

import os
from collections.abc import Mapping

from athena.core.network import proxies

# By name, never by prefix: npm and uv keep their tokens under the same prefixes.
_MIRRORS = {
    "NPM_CONFIG_REGISTRY",
    "PIP_INDEX_URL",
    "PIP_EXTRA_INDEX_URL",
    "UV_DEFAULT_INDEX",
    "UV_INDEX",
    "UV_INDEX_URL",
    "UV_EXTRA_INDEX_URL",
    "UV_PYTHON_INSTALL_MIRROR",
    "PLAYWRIGHT_DOWNLOAD_HOST",
    "HF_ENDPOINT",
}
_CERTIFICATES = {
    "SSL_CERT_FILE",
    "SSL_CERT_DIR",
    "NODE_EXTRA_CA_CERTS",
    "NPM_CONFIG_CAFILE",
    "REQUESTS_CA_BUNDLE",
    "CURL_CA_BUNDLE",
    "PIP_CERT",
    "UV_NATIVE_TLS",
    "UV_SYSTEM_CERTS",
}


def environment_with(own: Mapping[str, str]) -> dict[str, str]:
    """`own` is the server's `env`, which holds in whichever case it is written."""
    inherited = {name: value for name, value in os.environ.items() if name.upper() in _MIRRORS | _CERTIFICATES}
    replaced = {name.upper() for name in own}
    inherited |= proxies.variables()
    return {name: value for name, value in inherited.items() if name.upper() not in replaced} | dict(own)


def inherited_addresses() -> list[str]:
    """Of proxies and mirrors, as they were written. Any of them may hold a password."""
    names = _MIRRORS | {"HTTP_PROXY", "HTTPS_PROXY", "ALL_PROXY"}
    return [value for name, value in os.environ.items() if name.upper() in names]
