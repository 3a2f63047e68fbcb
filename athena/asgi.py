import os
from typing import Any

from django.core.asgi import get_asgi_application


def _build() -> Any:
    os.environ.setdefault("DJANGO_SETTINGS_MODULE", "athena.settings")
    django_application = get_asgi_application()

    # These import models, which can only be done once Django is set up.
    from channels.auth import AuthMiddlewareStack
    from channels.generic.websocket import AsyncWebsocketConsumer
    from channels.routing import ProtocolTypeRouter, URLRouter
    from django.urls import re_path

    from athena.api.doorway import Doorway
    from athena.api.events import EventsConsumer
    from channels_app.consumers import ChatConsumer
    from channels_app.gateway.consumer import BridgeConsumer

    class NoSuchSocket(AsyncWebsocketConsumer):
        async def connect(self) -> None:
            await self.close()

    sockets: list[Any] = [
        re_path(r"^ws/chat/(?P<slug>[\w-]+)/(?P<channel>.+)/$", ChatConsumer.as_asgi()),  # type: ignore[arg-type]
        re_path(r"^ws/events/$", EventsConsumer.as_asgi()),  # type: ignore[arg-type]
        re_path(r"^ws/connect/(?P<pk>[0-9]{1,18})/?$", BridgeConsumer.as_asgi()),  # type: ignore[arg-type]
        re_path(r"", NoSuchSocket.as_asgi()),  # type: ignore[arg-type]
    ]
    return ProtocolTypeRouter(
        {"http": Doorway(django_application), "websocket": AuthMiddlewareStack(URLRouter(sockets))}
    )


application = _build()
