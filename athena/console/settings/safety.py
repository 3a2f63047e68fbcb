"""The rules in force, read-only: they are changed in the file, by whoever runs the server."""

from typing import Any

from django import forms
from django.conf import settings
from django.http import HttpRequest, HttpResponse
from django.utils.translation import gettext_lazy as _

from athena.console.forms import Form, Suggesting, text_area
from athena.console.pages import page, persona_page
from athena.core.phrases import translated
from athena.core.text import parse_json
from athena.mind import toolbox
from athena.mind.context.preview import imagined_scene
from athena.mind.models import ToolCall
from athena.mind.turn.tool_calls import verdict_on
from athena.safety import policy
from athena.safety.verdicts import judge
from channels_app.models import Role
from personas.errors import Invalid
from personas.models import Persona

INTERCEPTIONS_SHOWN = 20


class VerdictForm(Form):
    tool = forms.CharField(label=_("Tool"), max_length=64, widget=Suggesting(list))
    arguments = forms.CharField(
        label=_("Arguments, as JSON"),
        required=False,
        widget=text_area(2, placeholder='{"path": "notes.txt", "content": "rm -rf /"}', spellcheck="false"),
    )
    role = forms.ChoiceField(
        label=_("Asked for by"), required=False, choices=[*Role.choices, ("", _("Nobody"))], initial=Role.OWNER
    )

    def clean_arguments(self) -> Any:
        try:
            return parse_json(self.cleaned_data["arguments"] or "{}")
        except Invalid as error:
            raise forms.ValidationError(translated(error.cause)) from None


@persona_page
def safety(request: HttpRequest, persona: Persona) -> HttpResponse:
    in_force, form, verdict = policy.in_force(), VerdictForm(request.GET if "tool" in request.GET else None), None
    tools = toolbox.every_tool(scene := imagined_scene(persona))
    form.fields["tool"].widget.suggestions = lambda: [tool.name for tool in tools]
    if form.is_valid():
        verdict = verdict_on(scene, **form.cleaned_data)
    refused = ToolCall.objects.filter(turn__persona=persona, state=ToolCall.State.REFUSED)
    return page(
        request,
        "settings/safety.html",
        _("Safety"),
        policy=in_force,
        file=settings.ATHENA_SAFETY_FILE,
        tools=[(tool, judge(in_force.rules, tool.as_call(), role=None)) for tool in tools],
        interceptions=refused.select_related("confirmation").order_by("-pk")[:INTERCEPTIONS_SHOWN],
        form=form,
        verdict=verdict,
    )
