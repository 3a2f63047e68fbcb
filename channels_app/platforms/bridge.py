"""What OneBot 11 and 12 share: one socket that the bridge opened, with events, calls and answers on it."""

import asyncio
import json
import logging
import uuid
from collections.abc import Coroutine, Iterable
from typing import Any

from athena.core.phrases import phrase
from channels_app.platforms.interface import Adapter, Event, Link, PlatformError, TryLater

ANSWER_SECONDS = 30
BATCH = 250
Frame = dict[str, Any]

logger = logging.getLogger(__name__)


class BridgeAdapter(Adapter):
    def __init__(self, link: Link) -> None:
        super().__init__(link)
        assert link.socket is not None
        self.socket = link.socket
        self.calls: dict[str, asyncio.Future[Frame]] = {}
        self.tasks: set[asyncio.Task[None]] = set()

    async def greet(self) -> None:
        """Runs beside the events, and may make calls."""

    def events_in(self, frame: Frame) -> Iterable[Event]:
        raise NotImplementedError

    async def settle(self) -> None:
        """Runs after each batch of events is stored, and before the next."""

    async def run(self) -> None:
        """Events that came before the bridge left are still stored: it will not send them again."""
        events: asyncio.Queue[Frame | None] = asyncio.Queue()
        self.meanwhile(self._sort(events))
        self.meanwhile(self.greet())
        try:
            frames: list[Frame | None] = []
            while None not in frames:
                frames = [await events.get(), *(events.get_nowait() for _ in range(min(events.qsize(), BATCH)))]
                await self.link.take_each(self.events_in, filter(None, frames))
                self.socket.backlog -= len(frames)
                await self.settle()
        finally:
            for task in self.tasks:
                task.cancel()

    def meanwhile(self, work: Coroutine[Any, Any, None]) -> None:
        async def quietly() -> None:
            try:
                await work
            except Exception as error:
                logger.info("A call to the bridge came to nothing: %s", self.link.explain(error))

        self.tasks.add(task := asyncio.create_task(quietly()))
        task.add_done_callback(self.tasks.discard)

    async def call(self, /, action: str, params: Frame, **envelope: Any) -> Frame:
        if self.socket.is_closed:
            raise TryLater(phrase("The bridge is not connected."))
        echo = uuid.uuid4().hex
        self.calls[echo] = asyncio.get_running_loop().create_future()
        try:
            await self.socket.send(json.dumps({"action": action, "params": params, "echo": echo, **envelope}))
            return await asyncio.wait_for(self.calls[echo], ANSWER_SECONDS)
        finally:
            del self.calls[echo]

    async def _sort(self, events: "asyncio.Queue[Frame | None]") -> None:
        """Answers must not wait behind events, or a backlog would turn every send into an unknown."""
        while (text := await self.socket.receive()) is not None:
            frame = _parsed(text)
            if "retcode" not in frame:
                self.socket.backlog += 1
                events.put_nowait(frame)
            elif (call := self.calls.get(str(frame.get("echo")))) and not call.done():
                call.set_result(frame)
        self.link.is_online.clear()
        for call in self.calls.values():
            if not call.done():
                call.set_exception(PlatformError(phrase("The bridge left before it answered.")))
        events.put_nowait(None)


def _parsed(text: str | bytes) -> Frame:
    try:
        frame = json.loads(text)
    except (ValueError, RecursionError):
        return {}
    return frame if isinstance(frame, dict) else {}


def chat_id(*, is_private: bool, own_id: object) -> str:
    """A group and a person can have the same number."""
    return f"{'private' if is_private else 'group'}:{own_id}"
