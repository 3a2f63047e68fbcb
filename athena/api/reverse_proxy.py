"""What a reverse proxy says of a request: who made it, and whether it came by HTTPS."""

import re
from typing import Any

from django.conf import settings


def behind_proxy(application: Any) -> Any:
    """Wraps an ASGI application. X-Forwarded-For and X-Forwarded-Proto count only from a trusted address."""
    if settings.ATHENA_TRUSTED_PROXIES:
        from uvicorn.middleware.proxy_headers import ProxyHeadersMiddleware

        application = ProxyHeadersMiddleware(application, settings.ATHENA_TRUSTED_PROXIES)
    if not settings.SECURE_SSL_REDIRECT:
        return application

    async def secure_unless_told(scope: dict[str, Any], receive: Any, send: Any) -> None:
        """Or a proxy that ends TLS and does not say so would be redirected for ever."""
        path = scope.get("path", "").lstrip("/")
        if scope["type"] == "http" and not any(re.search(each, path) for each in settings.SECURE_REDIRECT_EXEMPT):
            scope = scope | {"scheme": "https"}
        await application(scope, receive, send)

    return secure_unless_told
