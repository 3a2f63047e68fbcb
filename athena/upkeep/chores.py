"""Backups and validations that the server runs itself. Each has a process of its own, which a worker watches."""

import logging
import subprocess
import time
from collections.abc import Callable
from dataclasses import asdict
from typing import Any

from django.db import IntegrityError, transaction
from django.db.models import QuerySet
from django.utils import timezone

from athena.core import leases
from athena.core.database import release_connection
from athena.core.phrases import phrase
from athena.core.queue import enqueue
from athena.upkeep import program, validation
from athena.upkeep.backups import backup_folder, creation, later
from athena.upkeep.backups.database import Database
from athena.upkeep.models import Chore
from personas.errors import AthenaError, Conflict

SECONDS_BETWEEN_REPORTS = 0.5
RECEIPTS_KEPT = 10
Kind, State = Chore.Kind, Chore.State
logger = logging.getLogger(__name__)


def start(chore: Chore) -> Chore:
    try:
        with transaction.atomic():
            chore.save()
    except IntegrityError:
        raise Conflict(phrase("One is already under way.")) from None
    alike = Chore.objects.filter(kind=chore.kind, is_scheduled=chore.is_scheduled)
    Chore.objects.filter(pk__in=alike.values("pk")[RECEIPTS_KEPT:]).delete()
    transaction.on_commit(lambda: _enqueue(chore.pk))
    return chore


def latest(kind: str) -> Chore | None:
    return Chore.objects.filter(kind=kind).first()


def watch(pk: int) -> None:
    """The worker's part. Compressing would hold its interpreter, and the memory would stay with it afterwards."""
    if (lease := leases.take(Chore.objects.filter(state=State.QUEUED), pk, state=State.RUNNING)) is None:
        return
    release_connection()
    with leases.renewed(lease):
        command = program.command("chore", str(pk))
        process = subprocess.run(
            command, stdin=subprocess.DEVNULL, stderr=subprocess.PIPE, errors="replace", env=program.environment()
        )
        if process.returncode:
            logger.error("Chore %s failed: %s", pk, program.in_english(process.stderr).strip())
            _end(_running(pk), State.FAILED, error=program.cause_in(process.stderr, process.returncode))


def carry_out(pk: int, database: Callable[[], Database]) -> None:
    """The process's part. If it raises, `watch` records why."""
    chore, reported_at = _running(pk).first(), 0.0
    if chore is None:
        raise AthenaError(f"No chore {pk} is running.")

    def report(progress: str) -> None:
        nonlocal reported_at
        if time.monotonic() - reported_at > SECONDS_BETWEEN_REPORTS:
            reported_at = time.monotonic()
            _running(pk).update(progress=progress)

    result: dict[str, Any]
    if chore.kind == Kind.BACKUP:
        if chore.is_scheduled:
            creation.check_room()
        file = backup_folder.new_file(backup_folder.SCHEDULED if chore.is_scheduled else backup_folder.MANUAL)
        creation.back_up(file, database(), with_secrets=chore.with_secrets, report=report)
        later.write(later.own_file())
        backup_folder.tidy()
        result = {"file": file.name}
    else:
        result = {"findings": [asdict(each) | {"names": []} for each in validation.findings(report)]}
    _end(Chore.objects.filter(pk=pk), State.DONE, result=result)


def sweep() -> None:
    for pk in Chore.objects.filter(state=State.QUEUED).values_list("pk", flat=True):
        _enqueue(pk)
    unheld = Chore.objects.filter(leases.is_free(), state=State.RUNNING)
    _end(unheld, State.FAILED, error=phrase("Its worker stopped before it finished."))


def _running(pk: int) -> QuerySet[Chore]:
    return Chore.objects.filter(pk=pk, state=State.RUNNING)


def _end(chores: QuerySet[Chore], state: str, *, error: str = "", **fields: Any) -> None:
    chores.update(state=state, error=error, progress="", touched_at=timezone.now(), **fields)


def _enqueue(pk: int) -> None:
    enqueue("athena.upkeep.tasks.run_chore", [pk], queue="background", expires=60)
