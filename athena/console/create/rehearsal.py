"""One past turn against the unsaved draft. The page asks for them one by one, and nothing of the answer is kept."""

from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, render
from django.views.decorators.http import require_POST

from athena.console.create.drafts import DraftForm
from athena.console.pages import number_in, persona_page
from athena.console.together.turns import deliveries_of, in_brief
from athena.llm.types import BudgetSpent, ModelNotReady
from athena.mind.registry import SEND_MESSAGE
from athena.mind.turn import rehearsal
from personas.errors import AthenaError
from personas.models import Persona


@persona_page
@require_POST
def rehearse(request: HttpRequest, persona: Persona) -> HttpResponse:
    turn = get_object_or_404(in_brief(persona.turns.all()), pk=number_in(request, "turn"))
    old_tools = [call.name for call in turn.tool_calls.all() if call.name != SEND_MESSAGE]
    context: dict[str, object] = {"turn": turn, "old": deliveries_of(turn), "old_tools": old_tools}
    try:
        context["new"] = rehearsal.rehearse(persona, turn.pk, DraftForm(persona, request.POST).draft())
    except AthenaError as error:
        context |= {
            "error": str(error),
            "outcome": "paused" if isinstance(error, ModelNotReady | BudgetSpent) else "failed",
        }
    return render(request, "console/create/rehearsed.html", context)
