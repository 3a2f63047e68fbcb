"""Logs for programs to read: one JSON object a line, with the id of the turn that was running."""

import json
import logging
import socket
from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from datetime import UTC, datetime

from django.utils import timezone

_turn: ContextVar[int | None] = ContextVar("turn", default=None)
_turns = logging.getLogger("athena.turns")


@contextmanager
def during_turn(turn_id: int) -> Iterator[None]:
    token = _turn.set(turn_id)
    try:
        yield
    finally:
        _turn.reset(token)


def turn_finished(turn_id: int, *, persona_id: int, channel_id: int | None, state: str, started_at: datetime) -> None:
    """Ids and figures only. Not even its error, which may quote the chat."""
    if _turns.isEnabledFor(logging.INFO):
        seconds = round((timezone.now() - started_at).total_seconds(), 3)
        facts = {"turn": turn_id, "persona": persona_id, "channel": channel_id, "state": state, "seconds": seconds}
        _turns.info("Turn finished", extra={"facts": facts})


class JsonLines(logging.Formatter):
    """Of a record's extras it writes only our `facts`: Django's hold the request, and Celery's a task's arguments."""

    def format(self, record: logging.LogRecord) -> str:
        line = {
            "time": datetime.fromtimestamp(record.created, UTC).isoformat(timespec="milliseconds"),
            "level": record.levelname,
            "logger": record.name,
            "message": record.getMessage(),
            "host": socket.gethostname(),
            "pid": record.process,
            "turn": _turn.get(),
            "traceback": self.formatException(record.exc_info) if record.exc_info else None,
            **getattr(record, "facts", {}),
        }
        return json.dumps({name: value for name, value in line.items() if value is not None})
