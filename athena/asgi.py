import os
from typing import Any

from django.core.asgi import get_asgi_application

from athena.api.reverse_proxy import behind_proxy


def _build() -> Any:
    os.environ.setdefault("DJANGO_SETTINGS_MODULE", "athena.settings")
    django_application = get_asgi_application()

    # These import models, which can only be done once Django is set up.
    from channels.auth import AuthMiddlewareStack
    from channels.routing import ProtocolTypeRouter, URLRouter

    from athena.api.gate import Gate
    from athena.api.short_requests import ShortRequests
    from athena.api.sockets.urls import socket_urlpatterns

    return Gate(
        ProtocolTypeRouter(
            {"http": ShortRequests(django_application), "websocket": AuthMiddlewareStack(URLRouter(socket_urlpatterns))}
        )
    )


application = behind_proxy(_build())
