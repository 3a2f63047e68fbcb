from typing import Any

from channels.generic.websocket import AsyncWebsocketConsumer
from django.urls import re_path

from athena.api.sockets.chat import ChatConsumer
from athena.api.sockets.event_stream import EventsConsumer
from athena.gateway.bridge_socket import BridgeConsumer


class NoSuchSocket(AsyncWebsocketConsumer):
    async def connect(self) -> None:
        await self.close()


_CONSUMERS: dict[str, Any] = {
    r"^ws/chat/(?P<slug>[\w-]+)/(?P<channel>.+)/$": ChatConsumer,
    r"^ws/events/$": EventsConsumer,
    r"^ws/connect/(?P<pk>[0-9]{1,18})/?$": BridgeConsumer,
    r"": NoSuchSocket,
}
socket_urlpatterns: list[Any] = [re_path(route, consumer.as_asgi()) for route, consumer in _CONSUMERS.items()]
