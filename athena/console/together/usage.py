"""Tokens and cost, by day, task and channel. Days are local, as the budgets' are."""

from collections import defaultdict
from datetime import timedelta
from typing import Any

from django.db.models import Count, F, Q, Sum
from django.db.models.functions import TruncDate
from django.http import HttpRequest, HttpResponse
from django.utils.translation import gettext as _

from athena.console.pages import number_in, page, persona_page
from athena.llm.budgets import budgets_for, start_of_today
from athena.llm.models import ModelCall, ServiceKind, Task, Trial
from personas.config import options_for
from personas.models import Persona

PERIODS = (7, 30, 90)
CHANNELS_SHOWN = 12
_TASKS = dict([*Task.choices, *Trial.choices, *ServiceKind.choices])
_SUMS = {
    "calls": Count("pk"),
    "tokens": Sum(F("prompt_tokens") + F("completion_tokens"), default=0),
    "money": Sum("cost", default=0),
}
Row = dict[str, Any]


@persona_page
def usage(request: HttpRequest, persona: Persona) -> HttpResponse:
    days = days if (days := number_in(request, "days")) in PERIODS else PERIODS[0]
    measure = "money" if request.GET.get("measure") == "money" else "tokens"
    is_everyone = request.GET.get("scope") == "all"
    since = start_of_today(options_for(None if is_everyone else persona.pk)) - timedelta(days=days - 1)
    calls = ModelCall.objects.filter(Q() if is_everyone else Q(persona=persona), created_at__gte=since).order_by()

    daily: list[Any] = list(calls.values("task", day=TruncDate("created_at", tzinfo=since.tzinfo)).annotate(**_SUMS))
    by_task = _added_up(daily, "task", measure)
    by_channel: list[Any] = list(calls.values("channel").annotate(**_SUMS).order_by(f"-{measure}")[:CHANNELS_SHOWN])
    names = {str(each.key): str(each) for each in persona.channels.exclude(name="")}
    for row in by_task:
        row["label"] = str(_TASKS[row["task"]])
    for row in by_channel:
        row["label"] = names.get(row["channel"], row["channel"]) or _("No channel")

    dates = [since.date() + timedelta(days=day) for day in range(days)]
    amounts = {(row["task"], row["day"]): row[measure] for row in daily}
    stacks = [{"label": row["label"], "data": [amounts.get((row["task"], day), 0) for day in dates]} for row in by_task]
    by_day = sorted(
        ({"label": str(row["day"])} | row for row in _added_up(daily, "day", measure)), key=lambda row: row["day"]
    )
    return page(
        request,
        "together/usage.html",
        _("Usage"),
        days=days,
        periods=PERIODS,
        measure=measure,
        is_everyone=is_everyone,
        totals=calls.aggregate(
            **_SUMS,
            prompt=Sum("prompt_tokens"),
            cached=Sum("cached_tokens"),
            guessed=Count("pk", filter=Q(estimated=True)),
            failed=Count("pk", filter=Q(state=ModelCall.State.FAILED)),
        ),
        budgets=budgets_for(persona.pk),
        charts=[
            (_("By day"), {"kind": "days", "labels": [f"{day:%m-%d}" for day in dates], "datasets": stacks}, by_day),
            (_("By task"), _bars(by_task, measure), by_task),
            (_("By channel"), _bars(by_channel, measure), by_channel),
        ],
    )


def _added_up(rows: list[Row], by: str, measure: str) -> list[Row]:
    groups = defaultdict(list)
    for row in rows:
        groups[row[by]].append(row)
    sums = [{by: key} | {name: sum(row[name] for row in group) for name in _SUMS} for key, group in groups.items()]
    return sorted(sums, key=lambda row: -row[measure])


def _bars(rows: list[Row], measure: str) -> Row:
    return {
        "kind": "bars",
        "labels": [row["label"] for row in rows],
        "datasets": [{"data": [row[measure] for row in rows]}],
    }
