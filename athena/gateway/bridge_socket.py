"""`/ws/connect/ID/`, which a bridge dials. The web process that takes the call holds the connection."""

import asyncio
import hmac
from collections.abc import Mapping
from typing import Any
from urllib.parse import parse_qs

from channels.consumer import get_handler_name
from channels.generic.websocket import AsyncWebsocketConsumer

from athena.core.database import in_database
from channels_app.connections import holders
from channels_app.connections.services import all_settings
from channels_app.models import Connection
from channels_app.platforms.registry import described
from personas.errors import AthenaError

MOST_BACKLOG = 50_000
# Not children of their consumer, which the server ends soon after the bridge leaves, backlog or no backlog.
_serving: set[asyncio.Task[None]] = set()


class BridgeSocket:
    """The bridge's socket, as its adapter sees it."""

    def __init__(self, consumer: AsyncWebsocketConsumer, headers: Mapping[str, str]) -> None:
        self.consumer, self.headers = consumer, headers
        self.frames: asyncio.Queue[str | bytes | None] = asyncio.Queue()
        self.backlog = 0  # events that the adapter has received and not yet stored
        self.is_closed = False

    async def receive(self) -> str | bytes | None:
        """None once it has closed."""
        return await self.frames.get()

    async def send(self, text: str) -> None:
        await self.consumer.send(text_data=text)

    async def close(self) -> None:
        if not self.is_closed:
            self.note_closed()
            await self.consumer.close()

    def note_closed(self) -> None:
        self.is_closed = True
        self.frames.put_nowait(None)


class BridgeConsumer(AsyncWebsocketConsumer):
    channel_layer_alias = "none"
    socket: BridgeSocket | None = None

    async def connect(self) -> None:
        from athena.gateway.session import serve  # loads aiohttp, which most web processes never need

        scope: Any = self.scope
        headers = {name.decode("latin-1"): value.decode("latin-1") for name, value in scope["headers"]}
        in_query = parse_qs(scope["query_string"].decode("latin-1")).get("access_token", [""])[0]
        token = headers.get("authorization", "").rpartition(" ")[2] or in_query
        connection = await in_database(_take_over)(int(scope["url_route"]["kwargs"]["pk"]), token)
        if connection is None:
            await self.close()
            return
        await self.accept(next(iter(scope["subprotocols"]), None))
        self.socket = BridgeSocket(self, headers)
        _serving.add(task := asyncio.create_task(serve(connection, self.socket)))
        task.add_done_callback(_serving.discard)

    async def dispatch(self, message: Any) -> None:
        """Channels would first visit a thread to tidy database connections, of which this loop has none."""
        await getattr(self, get_handler_name(message))(message)

    async def receive(self, text_data: str | None = None, bytes_data: bytes | None = None) -> None:
        if self.socket:
            self.socket.frames.put_nowait(text_data or bytes_data or "")
            if self.socket.backlog > MOST_BACKLOG:
                await self.socket.close()

    async def disconnect(self, code: int) -> None:
        if self.socket:
            self.socket.note_closed()


def _take_over(pk: int, token: str) -> Connection | None:
    """A bridge dials again because its old socket is dead, so the newest call wins."""
    row = Connection.objects.filter(pk=pk, is_enabled=True)
    connection = row.first()
    if connection is None or not described(connection.adapter).is_dialled:
        return None
    try:
        expected = all_settings(connection)["token"]
    except AthenaError:
        return None
    if not hmac.compare_digest(token.encode(), expected.encode()):
        return None
    return holders.take(row.filter(revision=connection.revision))
