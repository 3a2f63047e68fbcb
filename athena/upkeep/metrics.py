"""The whole installation in Prometheus's terms, read from PostgreSQL and Redis when it is asked for."""

from collections.abc import Iterator, Mapping
from contextlib import suppress

from django.utils import timezone
from prometheus_client import Metric
from prometheus_client.core import CounterMetricFamily, GaugeMetricFamily, HistogramMetricFamily
from prometheus_client.registry import Collector
from redis import RedisError

from athena.llm import budgets
from athena.mind import stimuli
from athena.mind.models import Turn
from athena.upkeep import backup_schedule, cluster, health, tallies
from athena.upkeep.models import Operation
from channels_app.models import Delivery
from personas.models import Persona

COUNTERS = {
    "messages": ("Messages heard and said, imported history apart.", ["persona", "direction"]),
    "turns": ("Turns that have ended.", ["persona", "state"]),
    "model_calls": ("Calls to models and services that have ended.", ["persona", "task", "state"]),
    "tokens": ("Tokens of those calls. Cached ones are among the prompt's.", ["persona", "kind"]),
    "model_cost": ("What those calls cost, at their endpoints' prices.", ["persona"]),
}


class Installation(Collector):
    def collect(self) -> Iterator[Metric]:
        yield from _parts()
        yield from _backlog()
        with suppress(RedisError):  # athena_up says so
            yield from _counters(_zeros() | tallies.totals())


def _parts() -> Iterator[Metric]:
    checks, silent = health.checks(), health.silent_processes()
    up = {"redis": checks["redis"], "turns": checks["worker"], "background": "background" not in silent}
    yield _gauges("up", "Whether it answers. For workers, whether any does.", "part", up)
    yield _gauges("processes", "Processes started by `athena run`.", "role", cluster.running())
    has_failed = float(backup_schedule.failure() is not None)
    yield GaugeMetricFamily("athena_backup_failed", "Whether the server's last backup failed.", has_failed)


def _backlog() -> Iterator[Metric]:
    now = timezone.now()
    due = [due_at for *_, due_at in stimuli.all_due()]
    waited = (now - min(due, default=now)).total_seconds()
    yield GaugeMetricFamily("athena_stimuli_due", "Stimuli that are due, and that no turn has taken.", len(due))
    yield GaugeMetricFamily("athena_stimulus_wait_seconds", "How long the oldest of them has waited.", waited)
    running = Turn.objects.filter(state=Turn.State.RUNNING).count()
    yield GaugeMetricFamily("athena_turns_running", "Turns under way.", running)
    unsent = {state: Delivery.objects.filter(state=state).count() for state in ("waiting", "claimed")}
    yield _gauges("deliveries_open", "Deliveries that have no receipt yet.", "state", unsent)
    undone = {state: Operation.objects.filter(state=state).count() for state in ("queued", "running")}
    yield _gauges("operations_open", "Operations that have not ended.", "state", undone)
    spent = budgets.spent_today()[budgets.TOKENS]
    yield GaugeMetricFamily("athena_tokens_today", "What counts against today's token budget.", spent)


def _zeros() -> dict[tallies.Key, float]:
    """Prometheus sees no increase in a series that begins at one, and would miss the first failure."""
    endings = [state for state in Turn.State.values if state != Turn.State.RUNNING]
    return {("turns", slug, state): 0 for slug in Persona.objects.values_list("slug", flat=True) for state in endings}


def _counters(totals: Mapping[tallies.Key, float]) -> Iterator[Metric]:
    for name, (meaning, labels) in COUNTERS.items():
        family = CounterMetricFamily(f"athena_{name}", meaning, labels=labels)
        for key in sorted(key for key in totals if key[0] == name):
            family.add_metric(key[1:], totals[key])
        yield family
    buckets = [(key[1], amount) for key, amount in totals.items() if key[0] == "turn_seconds"]
    meaning = "How long turns took, delegated tasks apart."
    yield HistogramMetricFamily("athena_turn_seconds", meaning, buckets, totals["turn_seconds_sum",])


def _gauges(name: str, meaning: str, label: str, values: Mapping[str, float]) -> Metric:
    family = GaugeMetricFamily(f"athena_{name}", meaning, labels=[label])
    for which, value in values.items():
        family.add_metric([which], float(value))
    return family
