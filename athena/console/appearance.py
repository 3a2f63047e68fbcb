"""django-unfold's settings. The settings module imports this, so it may not import models."""

from typing import Any

from django.urls import reverse_lazy


def _link(title: str, icon: str, view: str) -> dict[str, Any]:
    return {"title": title, "icon": icon, "link": reverse_lazy(view)}


def _table(title: str, icon: str, model: str) -> dict[str, Any]:
    return _link(title, icon, f"admin:{model}_changelist")


_NAVIGATION = {
    "Together": [
        _link("Overview", "home", "admin:index"),
        _link("Chat", "forum", "console:chat"),
        _table("Turns", "footprint", "mind_turn"),
        _table("Confirmations", "task_alt", "safety_confirmation"),
        _table("Messages", "chat", "channels_app_message"),
        _table("Mood", "mood", "mind_moodchange"),
        _table("Usage", "data_usage", "personas_modelcall"),
    ],
    "Memory": [
        _table("Memories", "auto_stories", "memory_memory"),
        _table("Consolidation", "bedtime", "memory_cursor"),
        _table("Operations", "pending_actions", "upkeep_operation"),
    ],
    "Create": [
        _table("Personas", "face_3", "personas_persona"),
        _table("Soul proposals", "edit_note", "memory_soulproposal"),
        _table("Soul revisions", "history", "personas_soulrevision"),
    ],
    "Connect": [
        _table("Model endpoints", "neurology", "personas_endpoint"),
        _table("Task routes", "alt_route", "personas_route"),
        _table("Channels", "tag", "channels_app_channel"),
        _table("People", "group", "channels_app_person"),
        _table("API tokens", "key", "channels_app_token"),
        _link("API reference", "api", "api-docs"),
    ],
    "Settings": [_link("Safety", "shield", "console:safety")],
}

UNFOLD = {
    "SITE_TITLE": "Athena",
    "SITE_HEADER": "Athena",
    "SITE_SYMBOL": "owl",
    "SITE_URL": None,
    "SITE_FAVICONS": [{"rel": "icon", "type": "image/svg+xml", "href": "/static/console/icon.svg"}],
    "SHOW_VIEW_ON_SITE": False,
    "STYLES": ["/static/console/console.css"],
    "DASHBOARD_CALLBACK": "athena.console.views.overview",
    "SIDEBAR": {"navigation": [{"title": title, "items": items} for title, items in _NAVIGATION.items()]},
}
