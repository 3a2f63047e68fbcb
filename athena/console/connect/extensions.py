"""MCP servers, skills and plugins. They are installed on the server; here they are seen, and switched."""

from typing import Any
from urllib.parse import urlsplit

from django.contrib import messages
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect
from django.urls import reverse
from django.utils.translation import gettext as _
from django.utils.translation import gettext_noop

from athena.console.connect.switch_forms import flipped, switchboard
from athena.console.pages import attempt, operator_page, page, persona_page
from athena.core.phrases import translated
from athena.mind import plugins as loading
from athena.mind.models import PluginFault
from athena.safety import policy
from athena.safety.verdicts import judge
from athena.tools import skills as skill_folders
from athena.tools.mcp import catalogue, config, credentials, oauth
from athena.tools.mcp.tools import as_tool
from personas.errors import AthenaError
from personas.models import Persona

_CAME_FROM = "mcp_page"


@persona_page
def mcp(request: HttpRequest, persona: Persona) -> HttpResponse:
    if name := request.POST.get("check"):
        attempt(request, lambda: catalogue.ask_again(name), gettext_noop("It is being asked again."), detail=name)
    if signing_in := request.POST.get("sign_in"):
        return _offer_sign_in(request, signing_in)
    if leaving := request.POST.get("sign_out"):
        attempt(request, lambda: _sign_out(leaving), gettext_noop("Signed out of the MCP server."), detail=leaving)
    if flipped(request, persona) or name or leaving:
        return redirect(request.get_full_path())
    rules = policy.in_force().rules

    def judged(listed: catalogue.Listed) -> list[tuple[Any, Any]]:
        tools = [as_tool(listed.server, each) for each in listed.tools]
        return [(tool, judge(rules, tool.as_call(), role=None)) for tool in tools]

    servers = [(each, f"mcp:{each.server.name}", judged(each)) for each in catalogue.listed()]
    context = {"servers": servers, "file": config.path(), "problem": config.read().problem}
    context["signed_in"] = credentials.servers_with_tokens()
    return page(request, "connect/mcp.html", _("MCP servers"), **context, **switchboard(request, persona))


def _offer_sign_in(request: HttpRequest, name: str) -> HttpResponse:
    """A link, so that the operator sees where it leads. The console's forms may not lead to another site."""
    try:
        address = oauth.start(name, return_to=_return_address(request), session=request.session.session_key or "")
    except AthenaError as error:
        messages.error(request, translated(str(error)))
        return redirect(request.get_full_path())
    request.session[_CAME_FROM] = request.get_full_path()
    context = {"name": name, "address": address, "host": urlsplit(address).hostname}
    return page(request, "connect/mcp_sign_in.html", _("MCP servers"), **context)


@operator_page
def mcp_signed_in(request: HttpRequest, issuer: str) -> HttpResponse:
    """Where the server sends the operator back to. It names no persona, since it is registered with the server."""

    def finish() -> None:
        session, return_to = request.session.session_key or "", _return_address(request)
        catalogue.ask_again(oauth.finish(request.build_absolute_uri(), return_to=return_to, session=session))

    attempt(request, finish, gettext_noop("Signed in to the MCP server."))
    return redirect(request.session.pop(_CAME_FROM, reverse("admin:index")))


def _sign_out(name: str) -> None:
    oauth.sign_out(name)
    catalogue.ask_again(name)


def _return_address(request: HttpRequest) -> str:
    address = request.build_absolute_uri(reverse("console:mcp-signed-in", args=["ISSUER"]))
    return address.replace("ISSUER", "{issuer_hash}")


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
