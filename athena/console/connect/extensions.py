"""MCP servers, skills and plugins. They are installed on the server; here they are seen, and switched."""

from typing import Any

from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect
from django.utils.translation import gettext as _
from django.utils.translation import gettext_noop

from athena.console.connect.switch_forms import flipped, switchboard
from athena.console.pages import attempt, page, persona_page
from athena.mind import plugins as loading
from athena.mind.models import PluginFault
from athena.safety import policy
from athena.safety.verdicts import judge
from athena.tools import skills as skill_folders
from athena.tools.mcp import catalogue, config
from athena.tools.mcp.tools import as_tool
from personas.models import Persona


@persona_page
def mcp(request: HttpRequest, persona: Persona) -> HttpResponse:
    if name := request.POST.get("check"):
        attempt(request, lambda: catalogue.ask_again(name), gettext_noop("It is being asked again."), detail=name)
    if flipped(request, persona) or name:
        return redirect(request.get_full_path())
    rules = policy.in_force().rules

    def judged(listed: catalogue.Listed) -> list[tuple[Any, Any]]:
        tools = [as_tool(listed.server, each) for each in listed.tools]
        return [(tool, judge(rules, tool.as_call(), role=None)) for tool in tools]

    servers = [(each, f"mcp:{each.server.name}", judged(each)) for each in catalogue.listed()]
    context = {"servers": servers, "file": config.path(), "problem": config.read().problem}
    return page(request, "connect/mcp.html", _("MCP servers"), **context, **switchboard(request, persona))


@persona_page
def skills(request: HttpRequest, persona: Persona) -> HttpResponse:
    if flipped(request, persona):
        return redirect(request.get_full_path())
    context = {"skills": [(each, f"skill:{each.name}") for each in skill_folders.every_skill()]}
    return page(
        request,
        "connect/skills.html",
        _("Skills"),
        folder=skill_folders.folder(),
        **context,
        **switchboard(request, persona),
    )


@persona_page
def plugins(request: HttpRequest, persona: Persona) -> HttpResponse:
    if "clear" in request.POST:
        attempt(request, PluginFault.objects.all().delete, gettext_noop("Cleared the plugins' faults."))
    if flipped(request, persona) or request.POST:
        return redirect(request.get_full_path())
    found = [(each, f"plugin:{each.name}", loading.hooks_of(each.name)) for each in loading.installed()]
    faults = PluginFault.objects.order_by("-at")
    return page(
        request, "connect/plugins.html", _("Plugins"), plugins=found, faults=faults, **switchboard(request, persona)
    )
