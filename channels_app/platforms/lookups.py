"""Asking a platform for what an event left out. Later messages wait meanwhile, so a silent one is soon left alone."""

import asyncio
import logging
import time
from collections.abc import Awaitable, Callable, Iterable
from typing import TypeVar

SECONDS, REST_SECONDS = 2, 120
MOST_NAMES = 10  # for one message
Found = TypeVar("Found")

logger = logging.getLogger(__name__)


class Lookups:
    def __init__(self) -> None:
        self._resting: dict[str, float] = {}

    def may(self, what: str) -> bool:
        return time.monotonic() >= self._resting.get(what, 0)

    async def find(self, what: str, ask: Callable[[], Awaitable[Found]], *, seconds: float = SECONDS) -> Found | None:
        """None if it fails. After no answer, the same `what` is not asked for a while."""
        if not self.may(what):
            return None
        try:
            return await asyncio.wait_for(ask(), seconds)
        except (TimeoutError, asyncio.CancelledError) as error:  # the caller's own patience may end first
            self._resting[what] = time.monotonic() + REST_SECONDS
            if isinstance(error, asyncio.CancelledError):
                raise
        except Exception as error:
            logger.debug("Looking up a %s came to nothing (%s)", what, type(error).__name__)
        return None


class Names:
    """For a platform whose mentions may carry only an id."""

    def __init__(self) -> None:
        self.known: dict[tuple[str, str], str] = {}  # by chat and person
        self.lookups = Lookups()

    def lacking(self, chat: str, people: Iterable[str]) -> list[str]:
        """Nobody, while asking is of no use."""
        unknown = [each for each in people if (chat, each) not in self.known]
        return unknown[:MOST_NAMES] if self.lookups.may("member") else []

    async def learn(self, chat: str, people: Iterable[str], ask: Callable[[str], Awaitable[str]]) -> None:
        async def learn_one(person: str) -> None:
            if name := await self.lookups.find("member", lambda: ask(person)):
                self.known[chat, person] = name

        await asyncio.gather(*map(learn_one, self.lacking(chat, people)))
