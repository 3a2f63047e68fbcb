"""Daphne, made to hold no more for a caller than limits.py allows. Import it before Twisted's reactor."""

import asyncio
import gc
import io
import socket
from collections.abc import Callable
from contextlib import suppress
from typing import IO, Any
from urllib.parse import unquote

from autobahn.exception import Disconnected
from daphne.http_protocol import WebRequest
from daphne.server import Server, reactor
from daphne.ws_protocol import WebSocketProtocol

from athena.api import limits
from athena.api.gate import Event, Receive, too_large
from athena.api.sockets.chat import TOO_BIG

# Closing with bytes unread resets the connection, and a caller who is still sending would never see the answer.
LINGER_SECONDS = 5
_FRAME_OVERHEAD = 256
_BYTES_BETWEEN_COLLECTIONS = 8 << 20


class BoundedRequest(WebRequest):  # type: ignore[misc]
    """Twisted would take a body of any size, and Daphne would then copy all of it to memory."""

    is_refused = False
    size = unsent = 0
    spooled: IO[bytes] | None = None

    def __init__(self, *arguments: Any) -> None:
        super().__init__(*arguments, parsePOSTFormSubmission=False)  # Django parses forms, after asking who it is

    def gotLength(self, length: int | None) -> None:
        self.route = unquote(self.channel._path.decode("latin-1"))
        self.limit = limits.largest_body(self.route)
        if length and length > self.limit:
            self._refuse()
        else:
            super().gotLength(length)

    def handleContentChunk(self, data: bytes) -> None:
        self.size += len(data)
        if self.size > self.limit and not self.is_refused:
            self._refuse()
        if not self.is_refused:
            super().handleContentChunk(data)

    def requestReceived(self, *line: bytes) -> None:
        if self.is_refused:
            return
        if self.requestHeaders.hasHeader(b"transfer-encoding"):  # Django reads only a body whose length it is told
            self.requestHeaders.removeHeader(b"transfer-encoding")
            self.requestHeaders.setRawHeaders(b"content-length", [b"%d" % self.size])
        if self.size > limits.SMALL_BODY:
            self.spooled, self.content = self.content, io.BytesIO()  # type: ignore[has-type]
            self.spooled.seek(0)
        super().requestReceived(*line)

    async def next_event(self, receive: Receive) -> Event:
        """The spooled body as it is asked for, and then Daphne's own end of it."""
        if self.spooled and (chunk := self.spooled.read(limits.MAX_BODY)):
            return {"type": "http.request", "body": chunk, "more_body": True}
        return await receive()

    def release(self) -> None:
        if self.spooled:
            self.spooled.close()

    def _refuse(self) -> None:
        self.is_refused, channel = True, self.channel
        self.requestHeaders.removeHeader(b"expect")
        channel.dataReceived = lambda data: None
        headers, body = too_large(self.limit).answer(self.route)
        channel.writeHeaders(b"HTTP/1.1", b"413", b"Content Too Large", [*headers, (b"connection", b"close")])
        channel.write(body)
        reactor.callLater(LINGER_SECONDS, channel.transport.abortConnection)


class BoundedSocket(WebSocketProtocol):  # type: ignore[misc]
    """Daphne would queue frames without end for a consumer that is slower than its caller."""

    unread = unsent = 0

    def onConnect(self, request: Any) -> Any:
        self.maxMessagePayloadSize = self.maxFramePayloadSize = limits.largest_frame(request.path)
        return super().onConnect(request)

    def onMessage(self, payload: bytes, isBinary: bool) -> None:
        self.unread += _FRAME_OVERHEAD + len(payload)
        if self.unread > limits.ROOM_FOR_FRAMES:
            self.transport.pauseProducing()
        super().onMessage(payload, isBinary)

    async def next_event(self, receive: Receive) -> Event:
        event = await receive()
        if event["type"] == "websocket.receive":
            was_full = self.unread > limits.ROOM_FOR_FRAMES
            self.unread -= _FRAME_OVERHEAD + len(event.get("bytes") or event.get("text", "").encode())
            if was_full and self.unread <= limits.ROOM_FOR_FRAMES:
                self.transport.resumeProducing()
        return event

    def release(self) -> None:
        """A socket that is not read would never see its caller leave."""
        if self.unread > limits.ROOM_FOR_FRAMES:
            self.dropConnection(abort=True)

    def _max_message_size_exceeded(self, size: int, limit: int, reason: str) -> None:
        self.failByDrop = False  # so that the caller is told why
        self._fail_connection(TOO_BIG, f"A frame is over the limit of {limit >> 20} MiB.")


class BoundedServer(Server):  # type: ignore[misc]
    def __init__(self, application: Any, listener: socket.socket, on_ready: Callable[[], object]) -> None:
        async def fed(scope: Event, receive: Receive, send: Any) -> None:
            source = scope.pop("athena.source")

            async def next_event() -> Event:
                event: Event = await source.next_event(receive)
                self._count_garbage(_size_of(event))
                return event

            try:
                with suppress(Disconnected):  # its caller closed the socket while a frame was being made
                    await application(scope, next_event, send)
            finally:
                source.release()

        # No time limit on sockets: a bridge stays for months.
        super().__init__(fed, endpoints=["the listener"], ready_callable=self._listen, websocket_timeout=-1)
        self.endpoints: list[str] = []  # Daphne wants one to be named, and would open it
        self.listener, self.on_ready = listener, on_ready
        self.uncollected = 0

    def create_application(self, protocol: Any, scope: Event) -> "asyncio.Queue[Event] | None":
        return super().create_application(protocol, scope | {"athena.source": protocol})  # type: ignore[no-any-return]

    async def handle_reply(self, protocol: Any, message: Event) -> None:
        """Daphne buffers all that it is given, so a backup or a replay for a slow reader would fill the memory."""
        transport = protocol.transport
        await super().handle_reply(protocol, message)
        if not (transport and transport.producerPaused):  # Twisted's sign that its buffer has not yet drained
            protocol.unsent = 0
        elif message.get("more_body") or message["type"] == "websocket.send":
            protocol.unsent += _size_of(message)
            if protocol.unsent > limits.ROOM_FOR_UNSENT:
                while transport.producerPaused and transport.connected:
                    await asyncio.sleep(0.01)
                protocol.unsent = 0

    def _count_garbage(self, size: int) -> None:
        """Requests and serializers end in reference cycles, and Python's collector counts objects, not their bytes."""
        self.uncollected += size
        if self.uncollected > _BYTES_BETWEEN_COLLECTIONS:
            self.uncollected = 0
            gc.collect()

    def _listen(self) -> None:
        build = self.http_factory.buildProtocol

        def build_bounded(address: Any) -> Any:
            protocol = build(address)
            protocol.requestFactory = BoundedRequest
            return protocol

        self.http_factory.buildProtocol, self.ws_factory.protocol = build_bounded, BoundedSocket
        self.listener.setblocking(False)
        reactor.adoptStreamPort(self.listener.fileno(), self.listener.family, self.http_factory)
        self.on_ready()


def _size_of(event: Event) -> int:
    return len(event.get("body") or event.get("text") or event.get("bytes") or "")
