"""Which tools each server has. Workers ask the servers; pages and turns read what they stored."""

import json
import threading
import time
from concurrent import futures
from dataclasses import dataclass
from typing import Any

from django.db import connection
from django.utils import timezone

from athena.core.database import release_connection
from athena.core.text import parse_json
from athena.tools.mcp import config, sessions
from athena.tools.mcp.config import McpServer
from athena.tools.models import McpCatalogue
from personas.errors import AthenaError

FIRST_WAIT_SECONDS = 10  # for a server that was never listed or whose tools changed, and only once
AGAIN_SECONDS, AGAIN_AFTER_FAILING = 3600, 120


@dataclass(frozen=True)
class Listed:
    server: McpServer
    tools: list[dict[str, Any]]
    problem: str
    is_pending: bool

    @property
    def state(self) -> str:
        return (
            "off"
            if self.server.entry.disabled
            else "failed"
            if self.problem
            else "connecting"
            if self.is_pending
            else "online"
        )


@dataclass
class _Asking:
    answer: "futures.Future[list[dict[str, Any]]]"
    started: float
    follows_a_change: bool
    is_stored: bool = False


_askings: dict[str, _Asking] = {}
_lock = threading.Lock()


def listed() -> list[Listed]:
    servers = config.read().servers
    rows = {row.fingerprint: row for row in McpCatalogue.objects.all()} if servers else {}
    found = ((each, rows.get(each.fingerprint, McpCatalogue())) for each in servers)
    return [Listed(each, row.tools, each.problem or row.problem, row.checked_at is None) for each, row in found]


def refresh(*, may_wait: bool) -> None:
    usable = [each for each in listed() if each.server.is_usable]
    with _lock:
        askings = [(each, _asking_for(each)) for each in usable]
    for each, asking in askings:
        if may_wait and not asking.is_stored and (asking.follows_a_change or (each.is_pending and not each.tools)):
            release_connection()
            futures.wait([asking.answer], max(asking.started + FIRST_WAIT_SECONDS - time.monotonic(), 0))
        if asking.answer.done() and not asking.is_stored:
            connection.ensure_connection()  # first: those who wait for the lock may hold all the others
            with _lock:
                if not asking.is_stored:
                    _store(each.server, asking)


def ask_again(name: str) -> None:
    McpCatalogue.objects.filter(server=config.server_named(name).name).update(checked_at=None, problem="")


def _asking_for(known: Listed) -> _Asking:
    key = known.server.fingerprint
    last, pause = _askings.get(key), AGAIN_AFTER_FAILING if known.problem else AGAIN_SECONDS
    # `known` may be older than what another thread has just stored.
    is_wanted = known.is_pending and not McpCatalogue.objects.filter(fingerprint=key).exclude(checked_at=None).exists()
    has_changed = key in sessions.changed
    if last is None or (last.is_stored and (is_wanted or has_changed or time.monotonic() - last.started > pause)):
        sessions.changed.discard(key)  # first, so that a change during the listing is not lost
        _askings[key] = _Asking(sessions.list_tools(known.server), time.monotonic(), has_changed)
    return _askings[key]


def _store(server: McpServer, asking: _Asking) -> None:
    try:
        found = {"tools": parse_json(json.dumps(asking.answer.result())), "problem": ""}
    except AthenaError as error:
        found = {"tools": [], "problem": str(error)}
    now = {"fingerprint": server.fingerprint, "checked_at": timezone.now()}
    McpCatalogue.objects.update_or_create(server=server.name, defaults=found | now)
    asking.is_stored = True
