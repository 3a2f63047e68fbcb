"""What holds for every page of the console, so that a new page cannot forget it."""

from collections.abc import Callable
from contextlib import suppress
from typing import Any
from urllib.parse import unquote

from django.core.exceptions import PermissionDenied
from django.http import Http404, HttpRequest, HttpResponse, HttpResponseBadRequest
from django.utils import timezone, translation
from django.utils.translation import gettext as _

from athena.console.pages import refusal
from personas.errors import NotFound
from personas.options import check_time_zone

PREFIX = "/admin/"
ZONE_COOKIE = "athena_zone"
# Unfold's Alpine evaluates its own attributes, and its theme is an inline style. No inline script may run.
POLICY = (
    "default-src 'none'; script-src 'self' 'unsafe-eval'; style-src 'self' 'unsafe-inline'; img-src 'self' data:; "
    "font-src 'self'; media-src 'self' data:;"
    " connect-src 'self'; form-action 'self'; base-uri 'none'; frame-ancestors 'none'"
)
_ONES_OWN = {"admin:login", "admin:logout", "admin:password_change", "console:language"}


class ConsoleMiddleware:
    def __init__(self, get_response: Callable[[HttpRequest], HttpResponse]) -> None:
        self.get_response = get_response

    def __call__(self, request: HttpRequest) -> HttpResponse:
        if not request.path.startswith(PREFIX):
            return self.get_response(request)
        if "\x00" in unquote(request.get_full_path()):
            return HttpResponseBadRequest("The URL holds a NUL character.")
        with translation.override(translation.get_language_from_request(request)), timezone.override(_zone(request)):
            response = self.get_response(request)
        response["Content-Security-Policy"] = POLICY
        return response

    def process_view(self, request: HttpRequest, *view: Any) -> HttpResponse | None:
        if not request.path.startswith(PREFIX) or request.method in ("GET", "HEAD") or request.user.is_superuser:
            return None
        is_ones_own = request.resolver_match and request.resolver_match.view_name in _ONES_OWN
        return self.process_exception(request, PermissionDenied()) if not is_ones_own else None

    def process_exception(self, request: HttpRequest, error: Exception) -> HttpResponse | None:
        if not (request.path.startswith(PREFIX) and request.user.is_staff):
            return None  # the admin sends strangers to the sign-in page
        if isinstance(error, PermissionDenied):
            return refusal(request, 403, _("Not allowed"), _("This account may look, and may not change this."))
        if isinstance(error, Http404 | NotFound):
            return refusal(request, 404, _("Not found"), _("There is nothing here. It may have been forgotten."))
        return None


def _zone(request: HttpRequest) -> str | None:
    """The browser's own, which shell.js leaves in a cookie."""
    with suppress(ValueError):
        return check_time_zone(unquote(request.COOKIES.get(ZONE_COOKIE, "UTC")))
    return None
