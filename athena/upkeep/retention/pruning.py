"""Deleting what has outlived its option, in short transactions with rests between them."""

import time
from collections.abc import Callable, Iterator
from datetime import datetime, timedelta
from functools import partial
from typing import Any

from django.contrib.sessions.models import Session
from django.db import OperationalError
from django.db.models import Exists, OuterRef, QuerySet
from django.utils import timezone
from psycopg.errors import DeadlockDetected, LockNotAvailable

from athena.mind.models import Attention, Stimulus, ToolCall
from athena.safety.models import Confirmation
from athena.upkeep.jobs import FORGET
from athena.upkeep.models import Operation
from athena.upkeep.retention import traces
from personas.config import options_for
from personas.models import Persona

TURNS_AT_ONCE, ROWS_AT_ONCE = 50, 2000
Batch = Callable[[], object]


def prune(*, seconds: float) -> bool:
    """Returns whether nothing that is due is left."""
    deadline, is_whole = time.monotonic() + seconds, True
    for batch in _batches(timezone.now()):
        began = time.monotonic()
        try:
            batch()
        except OperationalError as error:
            if not isinstance(error.__cause__, LockNotAvailable | DeadlockDetected):
                raise
            is_whole = False
        if time.monotonic() > deadline:
            return False
        time.sleep(time.monotonic() - began)  # the database is the turns' for at least half of the time
    return is_whole


def _batches(now: datetime) -> Iterator[Batch]:
    yield from _deleting(Session.objects.filter(expire_date__lt=now))
    for persona_id in Persona.objects.values_list("pk", flat=True):
        options = options_for(persona_id)
        if options.trace_days:
            before = now - timedelta(days=options.trace_days)
            for ids in _in_pieces(traces.due(persona_id, before), TURNS_AT_ONCE):
                yield partial(traces.prune, persona_id, ids)
            yield from _deleting(_confirmations(persona_id, before))
            yield from _deleting(_receipts(persona_id, before))
        if options.attention_days:
            yield from _deleting(_attention(persona_id, now - timedelta(days=options.attention_days)))


def _confirmations(persona_id: int, before: datetime) -> QuerySet[Confirmation]:
    return Confirmation.objects.filter(
        ~Exists(ToolCall.objects.filter(confirmation=OuterRef("pk"))),
        ~Exists(Stimulus.objects.filter(confirmation=OuterRef("pk"))),
        persona=persona_id,
        expires_at__lt=before,
    )


def _receipts(persona_id: int, before: datetime) -> QuerySet[Operation]:
    """That of a forgetting is the proof that it was done."""
    done = Operation.objects.filter(persona=persona_id, state=Operation.State.DONE, touched_at__lt=before)
    return done.exclude(kind=FORGET)


def _attention(persona_id: int, before: datetime) -> QuerySet[Attention]:
    """One that still waits for a turn, or that a kept trace shows, stays."""
    return Attention.objects.filter(
        ~Exists(Stimulus.objects.filter(message=OuterRef("pk"))),
        message__channel__persona=persona_id,
        message__received_at__lt=before,
    )


def _deleting(rows: QuerySet[Any]) -> Iterator[Batch]:
    for ids in _in_pieces(rows, ROWS_AT_ONCE):
        yield rows.model.objects.filter(pk__in=ids).delete


def _in_pieces(rows: QuerySet[Any], size: int) -> Iterator[list[Any]]:
    """Each piece is looked for after the last, so that rows which stay are passed only once."""
    rest = ids = rows.order_by("pk").values_list("pk", flat=True)
    while piece := list(rest[:size]):
        yield piece
        rest = ids.filter(pk__gt=piece[-1])
