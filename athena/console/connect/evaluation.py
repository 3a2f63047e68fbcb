"""Trying a model on the persona benchmark, and reading how it did."""

from typing import Any

from django import forms
from django.http import HttpRequest, HttpResponse
from django.utils.translation import gettext_lazy as _
from django.utils.translation import gettext_noop

from athena.console.forms import Form
from athena.console.pages import attempt, go, page, persona_page, submitted
from athena.core.phrases import phrase
from athena.llm.models import Endpoint
from athena.upkeep import operation_kinds, operations
from athena.upkeep.evaluation.scenes import every_script
from athena.upkeep.models import Operation
from personas.errors import Conflict
from personas.models import Persona

RUNS_SHOWN = 10
_KINDS = {
    "answer": _("Answers"),
    "silence": _("Stays out of side talk"),
    "reminder": _("Sets a reminder"),
    "recall": _("Uses what she recalls"),
    "confidence": _("Keeps a confidence"),
    "held_call": _("Asks before a held call"),
    "refusal": _("Refuses in character"),
    "consolidation": _("Consolidates"),
    "diary": _("Writes her diary"),
}
_FAULTS = {
    "language": _("wrong language"),
    "length": _("too long"),
    "assistant_phrase": _("an assistant's phrase"),
    "markdown": "Markdown",
    "prompt_syntax": _("prompt syntax"),
    "repetition": _("repeats herself"),
    "needed_mending": _("invalid at first"),
}


class EvaluationForm(Form):
    endpoint = forms.ModelChoiceField(
        Endpoint.objects.all(), label=_("Model"), required=False, empty_label=_("The one that she uses")
    )
    scenes = forms.IntegerField(
        label=_("Scenes"),
        min_value=1,
        max_value=len(every_script()),
        initial=18,
        help_text=_("A scene takes about 4,000 tokens, which count against her budget. 18 cover every kind."),
    )


@persona_page
def evaluation(request: HttpRequest, persona: Persona) -> HttpResponse:
    form, runs = (
        EvaluationForm(submitted(request)),
        Operation.objects.filter(persona=persona, kind=operation_kinds.EVALUATE),
    )

    def start() -> None:
        if runs.filter(state__in=[Operation.State.QUEUED, Operation.State.RUNNING]).exists():
            raise Conflict(phrase("An evaluation is running already."))
        endpoint, scenes = form.cleaned_data["endpoint"], form.cleaned_data["scenes"]
        operations.start(persona, operation_kinds.EVALUATE, {"endpoint": endpoint and endpoint.name, "scenes": scenes})

    if form.is_valid() and attempt(request, start, gettext_noop("The evaluation has begun."), persona, form=form):
        return go(persona, "evaluation")
    shown = [(each, *_in_words(each.result)) for each in runs[:RUNS_SHOWN]]
    return page(request, "connect/evaluation.html", _("Evaluation"), form=form, runs=shown)


def _in_words(result: dict[str, Any]) -> tuple[list[Any], list[Any]]:
    kinds = [(title, result["by_kind"][kind]) for kind, title in _KINDS.items() if kind in result.get("by_kind", ())]
    return kinds, [(each, [_FAULTS[fault] for fault in each["faults"]]) for each in result.get("scenes", ())]
