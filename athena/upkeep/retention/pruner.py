"""Deleting what has outlived its option, in short transactions with rests between them."""

import time
from collections.abc import Callable, Iterator, Sequence
from datetime import datetime, timedelta
from functools import partial
from typing import Any

from django.contrib.sessions.models import Session
from django.db import OperationalError
from django.db.models import Exists, OuterRef, QuerySet
from django.utils import timezone
from psycopg.errors import DeadlockDetected, LockNotAvailable

from athena.llm.models import ModelCall
from athena.mind.models import Attention, MoodChange, Step, Stimulus, ToolCall
from athena.safety.models import Confirmation
from athena.upkeep.models import Operation
from athena.upkeep.operation_kinds import FORGET
from athena.upkeep.retention import deliveries, traces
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
    yield from _deleting(_usage(None, now))
    for persona_id in Persona.objects.values_list("pk", flat=True):
        options = options_for(persona_id)
        if before := _ago(now, options.trace_days):
            failed_before = _ago(now, options.failed_trace_days)
            for ids in _in_pieces(traces.due(persona_id, before, unresolved_before=failed_before), TURNS_AT_ONCE):
                yield partial(traces.prune, persona_id, ids)
            yield from _deleting(_confirmations(persona_id, before))
            yield from _deleting(_receipts(persona_id, before, [Operation.State.DONE]))
            if failed_before:
                failed = [Operation.State.FAILED, Operation.State.UNKNOWN]
                yield from _deleting(_receipts(persona_id, min(before, failed_before), failed))
        if before := _ago(now, options.attention_days):
            yield from _deleting(_attention(persona_id, before))
        if before := _ago(now, options.delivery_days):
            for ids in _in_pieces(deliveries.due(persona_id, before), ROWS_AT_ONCE):
                yield partial(deliveries.prune, persona_id, ids)
        if before := _ago(now, options.mood_days):
            yield from _deleting(_moods(persona_id, before))
        yield from _deleting(_usage(persona_id, now))


def _ago(now: datetime, days: int) -> datetime | None:
    return now - timedelta(days=days) if days else None


def _usage(persona_id: int | None, now: datetime) -> QuerySet[ModelCall]:
    """A kept trace needs its calls, and a budget those of its day, which can be longer than 24 hours."""
    if not (days := options_for(persona_id).usage_days):
        return ModelCall.objects.none()
    old = ModelCall.objects.filter(persona=persona_id, created_at__lt=now - timedelta(days=max(days, 2)))
    return old.filter(~Exists(Step.objects.filter(call=OuterRef("pk"))))


def _moods(persona_id: int, before: datetime) -> QuerySet[MoodChange]:
    """The last of them stays, since her mood drifts on from it."""
    old = MoodChange.objects.filter(persona=persona_id, created_at__lt=before)
    return old.filter(pk__lt=old.values_list("pk", flat=True).first() or 0)


def _confirmations(persona_id: int, before: datetime) -> QuerySet[Confirmation]:
    return Confirmation.objects.filter(
        ~Exists(ToolCall.objects.filter(confirmation=OuterRef("pk"))),
        ~Exists(Stimulus.objects.filter(confirmation=OuterRef("pk"))),
        persona=persona_id,
        expires_at__lt=before,
    )


def _receipts(persona_id: int, before: datetime, states: Sequence[str]) -> QuerySet[Operation]:
    """That of a forgetting is the proof that it was done."""
    ended = Operation.objects.filter(persona=persona_id, state__in=states, touched_at__lt=before)
    return ended.exclude(kind=FORGET)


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
