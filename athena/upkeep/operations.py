"""Running long work behind a receipt. What each kind does is in operation_kinds.py."""

import logging
import threading
import time
import uuid
from collections.abc import Callable
from datetime import timedelta
from typing import Any

from django.db import OperationalError, transaction
from django.db.models import F
from django.utils import timezone

from athena.core import leases
from athena.core.database import release_connection
from athena.core.leases import Lease
from athena.core.phrases import phrase
from athena.core.queue import enqueue
from athena.upkeep.models import Operation
from athena.upkeep.operation_kinds import FORGET, KINDS
from channels_app import events
from personas.errors import AthenaError
from personas.models import Persona

MAX_ATTEMPTS = 3
State = Operation.State
logger = logging.getLogger(__name__)


def start(persona: Persona, kind: str, request: dict[str, Any], *, id: uuid.UUID | None = None) -> Operation:
    operation = Operation.objects.create(id=id or uuid.uuid4(), persona=persona, kind=kind, request=request)
    _announce(operation)
    transaction.on_commit(lambda: _enqueue(operation))
    return operation


def start_forgetting(persona: Persona, request: dict[str, Any], **_: Any) -> None:
    start(persona, FORGET, request)


def run(operation_id: str) -> None:
    queued = Operation.objects.filter(state=State.QUEUED)
    if lease := leases.take(queued, operation_id, state=State.RUNNING, attempts=F("attempts") + 1):
        with leases.renewed(lease):
            _run(lease.row().get(), lease)


def see_through(operation: Operation, report: Callable[[str], None]) -> Operation:
    """For a command. It runs here, unless a server's worker was quicker."""
    ours, told = threading.Thread(target=_run_and_let_go, args=[str(operation.pk)], daemon=True), ""
    ours.start()
    while operation.state in (State.QUEUED, State.RUNNING):
        time.sleep(0.2)
        operation = Operation.objects.defer("request").get(pk=operation.pk)
        if operation.progress not in ("", told):
            report(told := operation.progress)
    ours.join()
    return operation


def _run_and_let_go(operation_id: str) -> None:
    try:
        run(operation_id)
    finally:
        release_connection()


def _run(operation: Operation, lease: Lease) -> None:
    _announce(operation)

    def report(progress: str) -> None:
        lease.row().update(progress=progress, touched_at=timezone.now())

    try:
        ending = {
            "state": State.DONE,
            "result": KINDS[operation.kind].run(operation.persona, operation.request, report),
        }
    except OperationalError:
        raise  # the database is away; the sweep picks this up
    except AthenaError as error:
        ending = {"state": State.FAILED, "error": str(error)}
    except Exception:
        logger.exception("The operation %s failed", operation)
        ending = {"state": State.FAILED, "error": phrase("An internal error. The server's log has the details.")}
    lease.release(request=None, progress="", touched_at=timezone.now(), **ending)
    _announce(operation)


def sweep() -> None:
    unheld = Operation.objects.filter(leases.is_free(), state__in=[State.QUEUED, State.RUNNING])
    for operation in unheld.defer("request"):
        if operation.state == State.QUEUED and timezone.now() - operation.touched_at > timedelta(seconds=5):
            _enqueue(operation)
        elif operation.state == State.RUNNING:
            row = unheld.filter(pk=operation.pk)
            if KINDS[operation.kind].is_repeatable and operation.attempts < MAX_ATTEMPTS:
                row.update(state=State.QUEUED)
            else:
                row.update(state=State.UNKNOWN, request=None, error=phrase("Its worker stopped before it finished."))
            _announce(operation)


def _announce(operation: Operation) -> None:
    events.record(events.Kind.OPERATION, operation.persona_id, operation.pk)


def _enqueue(operation: Operation) -> None:
    enqueue("athena.upkeep.tasks.run_operation", [str(operation.pk)], queue=KINDS[operation.kind].queue, expires=30)
