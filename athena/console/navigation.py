"""The five entries, their pages, and the persona whom they show."""

from dataclasses import dataclass
from typing import Any

from django.http import HttpRequest
from django.urls import NoReverseMatch, reverse
from django.utils.translation import gettext_lazy as _
from django_stubs_ext import StrOrPromise

from personas.models import Persona

_CHOSEN = "persona"


@dataclass(frozen=True)
class MenuEntry:
    title: StrOrPromise
    icon: str
    pages: dict[str, StrOrPromise]  # titles, by the name of the URL


@dataclass(frozen=True)
class MenuLink:
    title: StrOrPromise
    url: str
    is_current: bool
    icon: str = ""


ENTRIES = [
    MenuEntry(
        _("Together"),
        "forum",
        {
            "console:now": _("Now"),
            "console:chat": _("Chat"),
            "console:group-chat": _("Try a group"),
            "console:live": _("Live channels"),
            "console:attention": _("Attention"),
            "console:turns": _("Turns"),
            "console:tasks": _("Tasks"),
            "console:usage": _("Usage"),
        },
    ),
    MenuEntry(
        _("Memory"),
        "auto_stories",
        {
            "console:timeline": _("Timeline"),
            "console:deep": _("Deep memories"),
            "console:diary": _("Diary"),
            "console:people": _("People"),
            "console:graph": _("Relationships"),
            "console:knowledge": _("Knowledge"),
            "console:memories": _("Everything"),
            "console:search": _("Search"),
            "console:import-history": _("Import"),
            "console:work": _("Work"),
        },
    ),
    MenuEntry(
        _("Connect"),
        "cable",
        {
            "console:connections": _("Platforms"),
            "admin:personas_endpoint_changelist": _("Models"),
            "console:evaluation": _("Evaluation"),
            "admin:personas_route_changelist": _("Routes"),
            "console:services": _("Services"),
            "console:mcp": "MCP",
            "console:skills": _("Skills"),
            "console:plugins": _("Plugins"),
            "admin:channels_app_token_changelist": _("API tokens"),
            "console:channels": _("Channels"),
            "console:roles": _("Roles"),
            "console:accounts": _("Her accounts"),
        },
    ),
    MenuEntry(
        _("Create"),
        "edit_note",
        {
            "console:editor": _("Edit her"),
            "console:lore": _("Lorebooks"),
            "console:revisions": _("Revisions"),
            "console:proposals": _("Her proposals"),
            "console:voice": _("Voice"),
            "console:stickers": _("Stickers"),
            "console:appearance": _("Appearance"),
            "console:gallery": _("Gallery"),
            "console:sharing": _("Export"),
            "console:new": _("New persona"),
        },
    ),
    MenuEntry(
        _("Settings"),
        "tune",
        {
            "console:behaviour": _("Behaviour"),
            "console:prompt": _("Prompt"),
            "console:capacities": _("Capacities"),
            "console:budgets": _("Budgets"),
            "console:tools": _("Tools"),
            "console:safety": _("Safety"),
            "console:retention": _("Retention"),
            "console:backups": _("Backups"),
            "console:validation": _("Validation"),
            "admin:auth_user_changelist": _("Operators"),
            "console:audit": _("Audit log"),
        },
    ),
]


def choose_persona(request: HttpRequest, persona: Persona) -> None:
    request.chosen_slug = persona.slug  # type: ignore[attr-defined]
    # A page that refreshes itself in another tab does not change the choice.
    if request.session.get(_CHOSEN) != persona.slug and "X-Refresh" not in request.headers:
        request.session[_CHOSEN] = persona.slug


def personas_of(request: HttpRequest) -> tuple[list[Persona], Persona | None]:
    """All of them, and the one that this page is about."""
    personas = list(Persona.objects.only("slug", "name", "has_avatar"))
    slug = getattr(request, "chosen_slug", None) or request.session.get(_CHOSEN)
    return personas, next((each for each in personas if each.slug == slug), personas[0] if personas else None)


def shell(request: HttpRequest) -> dict[str, Any]:
    if not request.user.is_staff:
        return {}
    personas, persona = personas_of(request)
    urls = {name: url for entry in ENTRIES for name in entry.pages if (url := _url(name, persona))}
    here = max(
        (name for name in urls if request.get_full_path().startswith(urls[name])),
        key=lambda name: len(urls[name]),
        default="",
    )

    entries, tabs = [], []
    for entry in ENTRIES:
        pages = [MenuLink(title, urls[name], name == here) for name, title in entry.pages.items() if name in urls]
        tabs += pages if here in entry.pages else []
        entries.append(
            MenuLink(entry.title, pages[0].url if pages else reverse("console:new"), here in entry.pages, entry.icon)
        )
    same_page = here if here and _url(here, None) is None else "console:now"
    return {
        "persona": persona,
        "switcher": [MenuLink(each.name, _url(same_page, each) or "", each == persona) for each in personas],
        "entries": entries,
        "tabs": tabs,
        "can_change": request.user.is_superuser,
    }


def _url(name: str, persona: Persona | None) -> str | None:
    for arguments in ([], [persona.slug] if persona else []):
        try:
            return reverse(name, args=arguments)
        except NoReverseMatch:
            continue
    return None
