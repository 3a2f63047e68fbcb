"""Forms made from personas/options.py, for one persona or for all. An empty field inherits."""

from collections.abc import Iterable, Mapping
from typing import Any

from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect
from django.utils.translation import gettext_lazy as _
from django.utils.translation import gettext_noop
from django_stubs_ext import StrOrPromise

from athena.console.forms import Form
from athena.console.pages import attempt, page, persona_page, submitted
from athena.console.settings.option_fields import OptionFields
from athena.llm.budgets import MONEY, TOKENS, budgets_for
from athena.tools.shell import sandbox
from athena.upkeep import configuration
from personas import config
from personas.models import Persona
from personas.options import Options

BUDGETS = [TOKENS, MONEY, "chat_share", "guest_share", "turns_per_minute", "max_model_calls", "works_per_day"]
TOOLS = ["tool_output_tokens", "web_fetch_hosts", "shell_enabled", "shell_seconds"]
TOOLS += ["tasks_at_once", "task_model_calls", "task_token_budget", "task_minutes", "tools_off"]
RETENTION = ["trace_days", "failed_trace_days", "attention_days", "delivery_days", "mood_days", "usage_days"]
SCHEDULE = ["backup_hours", "backups_kept", "backup_days"]
_OTHERS = [name for name in Options.model_fields if name not in BUDGETS + TOOLS + RETENTION + SCHEDULE]
CAPACITIES = [name for name in _OTHERS if name.endswith(("_capacity", "_characters", "_tokens", "_mib"))]
_ON_THEIR_OWN_PAGES = ("prompt_", "voice", "appearance_")
BEHAVIOUR = [name for name in _OTHERS if name not in CAPACITIES and not name.startswith(_ON_THEIR_OWN_PAGES)]


def owner_in(request: HttpRequest, persona: Persona) -> Persona | None:
    return None if request.GET.get("scope") == "all" else persona


def inherited_by(owner: Persona | None) -> Options:
    return config.options_for(None) if owner else Options()


def save(request: HttpRequest, owner: Persona | None, changes: Mapping[str, Any], form: Form | None) -> bool:
    """The audit log gets the values of plain options, and only the names of the prompt's."""
    detail = ", ".join(name if name.startswith("prompt_") else f"{name}: {value}" for name, value in changes.items())
    done = gettext_noop("Settings saved.")
    return attempt(request, lambda: configuration.configure(owner, changes), done, owner, detail=detail, form=form)


class OptionsForm(OptionFields):
    def __init__(self, names: Iterable[str], persona: Persona | None, owner: Persona | None, data: Any) -> None:
        super().__init__(data)
        sources = config.sources_for(None) if owner else dict.fromkeys(Options.model_fields, "default")
        self.add_options(names, persona, config.own_values(owner), inherited_by(owner), sources)


def inherits_again(request: HttpRequest, owner: Persona | None) -> bool:
    """Whether the request was for that."""
    if name := request.POST.get("inherit"):
        save(request, owner, {name: None}, None)
    return bool(name)


def _show(
    request: HttpRequest, persona: Persona, title: StrOrPromise, names: list[str], **context: object
) -> HttpResponse:
    owner = owner_in(request, persona)
    form = OptionsForm(names, persona, owner, submitted(request))
    if inherits_again(request, owner) or (form.is_valid() and save(request, owner, form.changed_options(), form)):
        return redirect(request.get_full_path())
    return page(request, "settings/options.html", title, form=form, owner=owner, **context)


@persona_page
def behaviour(request: HttpRequest, persona: Persona) -> HttpResponse:
    return _show(request, persona, _("Behaviour"), BEHAVIOUR)


@persona_page
def capacities(request: HttpRequest, persona: Persona) -> HttpResponse:
    about = _("Nothing is trimmed to fit: when a store is full, she must merge or let go of something herself.")
    return _show(request, persona, _("Capacities"), CAPACITIES, about=about)


@persona_page
def budgets(request: HttpRequest, persona: Persona) -> HttpResponse:
    return _show(request, persona, _("Budgets"), BUDGETS, budgets=budgets_for(persona.pk))


@persona_page
def tools(request: HttpRequest, persona: Persona) -> HttpResponse:
    problem = sandbox.problem() if config.options_for(persona.pk).shell_enabled else ""
    return _show(request, persona, _("Tools"), TOOLS, problem=problem)


@persona_page
def retention(request: HttpRequest, persona: Persona) -> HttpResponse:
    about = _("What is older is deleted for good. Messages and memories always stay.")
    return _show(request, persona, _("Retention"), RETENTION, about=about)
