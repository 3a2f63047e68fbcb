"""Running totals that only grow, though the rows that they count are pruned and forgotten.

Each reading adds the rows that are new since the last to totals kept in Redis. If Redis is emptied they start again
from zero, as a restarted program's counters would.
"""

from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from datetime import timedelta
from typing import Any

from django.core.cache import cache
from django.db import transaction
from django.db.models import Count, F, Max, Q, QuerySet, Sum
from django.utils import timezone

from athena.core.database import lock_until_commit
from athena.llm.models import ModelCall
from athena.mind.models import Turn
from channels_app.models import Message

# An id is given before its row is committed, so the newest rows wait for the next reading.
SETTLING = timedelta(seconds=5)
TURN_SECONDS = (0.5, 1, 2, 5, 10, 30, 60, 120)
_KEY = "tallies:1"

Key = tuple[str, ...]  # a total's name, then its labels
Amounts = Iterator[tuple[Key, float]]


@dataclass(frozen=True)
class _Source:
    rows: QuerySet[Any]
    made_at: str
    is_unfinished: Q
    count: Callable[[QuerySet[Any]], Amounts]


@dataclass
class _Position:
    last: int
    unfinished: list[int] = field(default_factory=list)


def _messages(rows: QuerySet[Message]) -> Amounts:
    live = rows.exclude(position=None).values_list("channel__persona__slug")  # not imported history
    for slug, received, said in live.annotate(Count("sender"), said=Count("pk", filter=Q(sender=None))):
        yield ("messages", slug, "in"), received
        yield ("messages", slug, "out"), said


def _turns(rows: QuerySet[Turn]) -> Amounts:
    for slug, state, count in rows.values_list("persona__slug", "state").annotate(Count("pk")):
        yield ("turns", slug, state), count
    timed = rows.filter(is_delegated=False).exclude(finished_at=None).annotate(took=F("finished_at") - F("started_at"))
    within = {f"le{each}": Count("pk", filter=Q(took__lte=timedelta(seconds=each))) for each in TURN_SECONDS}
    found = timed.aggregate(**within, all=Count("pk"), sum=Sum("took", default=timedelta()))
    yield from ((("turn_seconds", str(float(each))), found[f"le{each}"]) for each in TURN_SECONDS)
    yield ("turn_seconds", "+Inf"), found["all"]
    yield ("turn_seconds_sum",), found["sum"].total_seconds()


def _calls(rows: QuerySet[ModelCall]) -> Amounts:
    sums = (Sum("prompt_tokens"), Sum("cached_tokens"), Sum("completion_tokens"), Sum("cost"))
    for slug, task, state, count, *tokens, cost in rows.values_list("persona__slug", "task", "state").annotate(
        Count("pk"), *sums
    ):
        yield ("model_calls", slug or "", task, state), count
        yield ("model_cost", slug or ""), cost
        for kind, amount in zip(("prompt", "cached", "completion"), tokens, strict=True):
            yield ("tokens", slug or "", kind), amount


_SOURCES = {
    "messages": _Source(Message.objects.order_by(), "received_at", Q(pk__in=[]), _messages),
    "turns": _Source(Turn.objects.order_by(), "started_at", Q(state=Turn.State.RUNNING), _turns),
    "calls": _Source(ModelCall.objects.order_by(), "created_at", Q(state=ModelCall.State.RUNNING), _calls),
}


@transaction.atomic
def totals() -> dict[Key, float]:
    """The same on every web process."""
    lock_until_commit("tallies")
    stored: tuple[dict[Key, float], dict[str, _Position]] | None = cache.get(_KEY)
    sums, progress = stored if stored else (dict[Key, float](), dict[str, _Position]())
    for name, source in _SOURCES.items():
        finished, progress[name] = _advance(source, progress.get(name))
        for key, amount in source.count(finished):
            sums[key] = sums.get(key, 0) + amount
    cache.set(_KEY, (sums, progress), None)
    return sums


def _advance(source: _Source, before: _Position | None) -> tuple[QuerySet[Any], _Position]:
    newest = source.rows.aggregate(newest=Max("pk", default=0))["newest"]
    before = before or _Position(newest)
    first = min(before.last, newest)  # a restore takes the ids back
    settled = source.rows.filter(pk__gt=first, **{f"{source.made_at}__lte": timezone.now() - SETTLING})
    last = settled.aggregate(last=Max("pk", default=first))["last"]
    rows = source.rows.filter(Q(pk__gt=first, pk__lte=last) | Q(pk__in=before.unfinished))
    unfinished = list(rows.filter(source.is_unfinished).values_list("pk", flat=True))
    return rows.exclude(pk__in=unfinished), _Position(last, unfinished)
