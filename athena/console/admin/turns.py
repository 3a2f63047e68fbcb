"""Traces, and the calls that wait for a yes."""

from django.contrib import admin
from django.db.models import QuerySet
from django.http import HttpRequest, HttpResponse
from django.utils.text import Truncator
from unfold.decorators import display

from athena.console.admin.base import PageAdmin, ReadOnlyAdmin
from athena.console.pages import page
from athena.mind import stimuli, traces
from athena.mind.models import Turn
from athena.safety.models import Confirmation
from personas.text import quoted

_TURN_COLOURS = {"done": "success", "running": "info", "failed": "danger", "unknown": "warning"}


@admin.register(Turn)
class TurnAdmin(PageAdmin):
    list_display = ["__str__", "started_at", "persona", "channel", "cause", "outcome", "error"]
    list_filter = ["persona", "state"]
    actions = ["retry"]

    def get_queryset(self, request: HttpRequest) -> QuerySet[Turn]:
        return Turn.objects.select_related("persona", "channel").prefetch_related("stimuli__message")

    def cause(self, turn: Turn) -> str:
        return Truncator(" / ".join(each.wording[:100] or each.kind for each in turn.stimuli.all())).chars(60)

    @display(description="State", label=_TURN_COLOURS)  # type: ignore[untyped-decorator]
    def outcome(self, turn: Turn) -> str:
        return turn.state

    def detail_page(self, request: HttpRequest, found: Turn) -> HttpResponse:
        turn = traces.whole(Turn.objects.all()).get(pk=found.pk)
        calls = list(turn.tool_calls.all())
        steps = [
            {"step": step, "sections": traces.sections_of(step), "calls": [c for c in calls if c.step_id == step.pk]}
            for step in turn.steps.all()
        ]
        confirmed = [call for call in calls if call.step_id is None]
        return page(request, "turn.html", str(turn), turn=turn, steps=steps, confirmed=confirmed)

    @admin.action(description="Try the failed turns again")
    def retry(self, request: HttpRequest, turns: QuerySet[Turn]) -> None:
        self.act_on(request, turns, stimuli.retry, "she will try again.")


@admin.register(Confirmation)
class ConfirmationAdmin(ReadOnlyAdmin):
    list_display = ["tool", "call", "persona", "channel", "requester", "state", "expires_at"]
    list_filter = ["state", "persona"]
    list_select_related = ["persona", "channel", "requester"]
    fields = ["tool", "arguments", "persona", "channel", "requester", "state", "decided_by", "expires_at"]
    actions = ["approve", "decline"]

    @admin.display(description="Arguments")
    def call(self, confirmation: Confirmation) -> str:
        return Truncator(quoted(confirmation.arguments)).chars(160)

    @admin.action(description="Approve: run exactly these calls")
    def approve(self, request: HttpRequest, rows: QuerySet[Confirmation]) -> None:
        self._decide(request, rows, approve=True)

    @admin.action(description="Decline")
    def decline(self, request: HttpRequest, rows: QuerySet[Confirmation]) -> None:
        self._decide(request, rows, approve=False)

    def _decide(self, request: HttpRequest, rows: QuerySet[Confirmation], *, approve: bool) -> None:
        name = request.user.get_username()
        self.act_on(request, rows, lambda row: stimuli.decide_as_operator(row, approve=approve, operator=name), "done.")
