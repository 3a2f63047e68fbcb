"""Noting each change that an operator's token makes. It is not left to the views, where one could forget it."""

from collections.abc import Callable, Mapping
from contextlib import suppress
from typing import Any

from django.http import HttpRequest, HttpResponse
from rest_framework.exceptions import APIException
from rest_framework.permissions import SAFE_METHODS

from athena.api.access import OPERATORS
from athena.upkeep import audit_log
from channels_app.tokens import Access
from personas.errors import AthenaError
from personas.models import Persona

PREFIX = "/api/v1/"
_ONLY_ASK = ("recall/", "forget/preview/", "history/estimate/", "attention/replay/", "speech/")


class AuditMiddleware:
    def __init__(self, get_response: Callable[[HttpRequest], HttpResponse]) -> None:
        self.get_response = get_response

    def __call__(self, request: HttpRequest) -> HttpResponse:
        response = self.get_response(request)
        access = getattr(request, "auth", None)  # REST framework leaves it there
        if isinstance(access, Access) and response.status_code < 400 and _is_audited(request):
            _record(request, response, access)
        return response


def _is_audited(request: HttpRequest) -> bool:
    """The routes that adapters and clients reach carry the chats themselves, and are never slowed by a write."""
    if not request.path.startswith(PREFIX) or request.path.removeprefix(PREFIX) in _ONLY_ASK:
        return False
    view = getattr(request.resolver_match and request.resolver_match.func, "cls", None)
    is_a_change = request.method not in SAFE_METHODS or request.path.endswith("/export/")
    return is_a_change and tuple(getattr(view, "scopes", OPERATORS)) == OPERATORS


def _record(request: HttpRequest, response: HttpResponse, access: Access) -> None:
    given, answer = {**request.GET.dict(), **_body(response)}, getattr(response, "data", None)
    answer = answer if isinstance(answer, Mapping) else {}
    named = request.resolver_match.kwargs.get("slug") if request.resolver_match else None
    candidates = (access.persona and access.persona.slug, named, answer.get("persona"), given.pop("persona", None))
    slugs = set(Persona.objects.values_list("slug", flat=True))
    audit_log.record(
        audit_log.Way.REST,
        actor=access.name,
        persona=next((each for each in candidates if isinstance(each, str) and each in slugs), ""),
        action=f"{request.method} {request.path}",
        facts=audit_log.without_text(given) | {name: answer.get(name) for name in ("id", "operation")},
    )


def _body(response: HttpResponse) -> dict[str, Any]:
    if parsed := getattr(response, "renderer_context", {}).get("request"):
        with suppress(APIException, AthenaError):  # the view needed no body, and this one cannot be read
            return dict(parsed.data.items()) if isinstance(parsed.data, Mapping) else {}
    return {}
