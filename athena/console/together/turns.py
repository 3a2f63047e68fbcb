"""Her turns, and the inspector that explains one."""

from dataclasses import dataclass
from datetime import datetime, timedelta

from django.db.models import Prefetch, QuerySet
from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404
from django.utils.translation import gettext as _
from django.utils.translation import gettext_noop
from django.views.decorators.http import require_POST

from athena.console.pages import attempt, go, page, paged, persona_page
from athena.mind.models import Stimulus, ToolCall, Turn
from athena.mind.traces import trace_store
from athena.mind.turn import retries
from channels_app.models import Delivery, Message
from memory import store
from personas.models import Persona

_FILTERS = (Turn.State.RUNNING, Turn.State.DONE, Turn.State.FAILED, Turn.State.UNKNOWN)


@dataclass(frozen=True)
class TimelineBar:
    label: str
    seconds: float
    left: str  # as shares of the whole, for CSS
    width: str


def in_brief(turns: QuerySet[Turn]) -> QuerySet[Turn]:
    """With what woke her and what she said."""
    return turns.select_related("channel", "pruned").prefetch_related(
        Prefetch("stimuli", Stimulus.objects.select_related("message", "memory")),
        Prefetch("tool_calls", ToolCall.objects.only("turn", "name")),
        Prefetch("tool_calls__deliveries", Delivery.objects.select_related("message").order_by("message_id")),
    )


def deliveries_of(turn: Turn) -> list[Delivery]:
    return [delivery for call in turn.tool_calls.all() for delivery in call.deliveries.all()]


@persona_page
def listing(request: HttpRequest, persona: Persona) -> HttpResponse:
    chosen = request.GET.get("state", "")
    found = paged(request, in_brief(persona.turns.filter(state=chosen) if chosen else persona.turns.all()))
    rows = [(turn, deliveries_of(turn)) for turn in found.rows]
    return page(request, "together/turns.html", _("Turns"), page=found, rows=rows, states=_FILTERS, chosen=chosen)


@persona_page
def inspector(request: HttpRequest, persona: Persona, pk: int) -> HttpResponse:
    turn = trace_store.whole(persona.turns.select_related("pruned")).filter(pk=pk).first()
    title = _("Turn %(number)s") % {"number": pk}
    if turn is None or hasattr(turn, "pruned"):
        response = page(request, "together/pruned.html", title, turn=turn, deliveries=turn and deliveries_of(turn))
        response.status_code = 200 if turn else 404
        return response
    calls, steps = list(turn.tool_calls.all()), []
    for step in turn.steps.all():
        sections = trace_store.sections_of(step)
        own = [call for call in calls if call.step_id == step.pk]
        steps.append(
            {"step": step, "sections": sections, "tokens": sum(each.tokens for each in sections), "calls": own}
        )

    waking = [stimulus.message_id for stimulus in turn.stimuli.all() if stimulus.message_id]
    messages = Message.objects.filter(pk__in=turn.used_messages).exclude(pk__in=waking).select_related("channel")
    memories = store.load(turn.seen_memories)
    return page(
        request,
        "together/turn.html",
        title,
        turn=turn,
        steps=steps,
        confirmed=[call for call in calls if call.step_id is None],
        deliveries=deliveries_of(turn),
        recalled_messages=messages.order_by("time"),
        recalled=[each for each in memories if each.pk in turn.used_memories],
        background=[each for each in memories if each.pk not in turn.used_memories],
        lost=len(turn.seen_memories) - len(memories),
        spans=_spans(turn),
        may_retry=turn.state == Turn.State.FAILED and turn.stimuli.all() and not retries.has_acted(turn),
    )


def _spans(turn: Turn) -> list[TimelineBar]:
    def lasting(label: str, start: datetime, seconds: float) -> tuple[str, datetime, datetime]:
        return label, start, start + timedelta(seconds=seconds)

    models = [step.call for step in turn.steps.all()]
    woken = min((stimulus.created_at for stimulus in turn.stimuli.all()), default=turn.started_at)
    times = [(_("Waiting for typing to stop, and for her turn"), min(woken, turn.started_at), turn.started_at)]
    times += [(_("Recalling, and building the prompt"), turn.started_at, first.created_at) for first in models[:1]]
    times += [lasting(call.model, call.created_at, call.seconds) for call in models if call.seconds is not None]
    times += [lasting(call.name, call.created_at, call.seconds) for call in turn.tool_calls.all() if call.seconds]
    receipts = [(each.message.received_at, each.receipt_at) for each in deliveries_of(turn) if each.receipt_at]
    times += [(_("Delivery"), receipts[0][0], receipts[-1][1])] if receipts else []

    whole = max(max(end for *_rest, end in times) - times[0][1], timedelta(milliseconds=1))
    return [
        TimelineBar(
            label, (end - start).total_seconds(), f"{(start - times[0][1]) / whole:.1%}", f"{(end - start) / whole:.1%}"
        )
        for label, start, end in [*times[:1], *sorted(times[1:], key=lambda each: each[2])]
    ]


@persona_page
@require_POST
def retry(request: HttpRequest, persona: Persona, pk: int) -> HttpResponse:
    turn = get_object_or_404(persona.turns, pk=pk)
    attempt(request, lambda: retries.retry_now(turn), gettext_noop("She will try that turn again."), turn)
    return go(persona, "turns")
