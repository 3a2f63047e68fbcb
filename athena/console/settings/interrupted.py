"""The only page there is while a server stands paused by a restore that was killed. The supervisor serves it."""

from collections.abc import Iterable
from contextlib import suppress
from typing import Any

from django.conf import settings
from django.core.handlers.wsgi import WSGIRequest
from django.db import connection
from django.http import HttpRequest, HttpResponse, JsonResponse
from django.template.loader import render_to_string
from django.urls import reverse
from django.utils import translation
from django.utils.crypto import constant_time_compare, salted_hmac

from athena.console.middleware import POLICY, PREFIX
from athena.home import Home
from athena.upkeep.backups import console_restore, restoration
from personas.errors import Conflict

CAUSE = "A restore was interrupted. Run `athena recover`, or open the console."


def application(environ: dict[str, Any], start_response: Any) -> Iterable[bytes]:
    try:
        response = _answer(WSGIRequest(environ), Home.from_environment())
    finally:
        connection.close()
    headers = {**response.headers, "Content-Security-Policy": POLICY, "Cache-Control": "no-store"}
    start_response(f"{response.status_code} {response.reason_phrase}", list(headers.items()))
    return [response.content]


def _answer(request: HttpRequest, home: Home) -> HttpResponse:
    if not (request.path == "/" or request.path.startswith(PREFIX)):
        return JsonResponse({"error": {"code": "unavailable", "message": CAUSE}}, status=503)
    session = request.COOKIES.get(settings.SESSION_COOKIE_NAME, "")
    operator = restoration.access_before(home).full_operator(session) if session else None
    proof = salted_hmac("athena.recover", session, algorithm="sha256").hexdigest()  # that the form is this page's
    if operator and request.method == "POST" and constant_time_compare(request.GET.get("proof", ""), proof):
        with suppress(Conflict):
            console_restore.begin(home, operator=operator, file=None)
        return HttpResponse(status=303, headers={"Location": reverse("console:backups")})
    with translation.override(translation.get_language_from_request(request)):
        context = {"proof": operator and proof, "last": operator and console_restore.last(home)}
        return HttpResponse(render_to_string("console/settings/interrupted.html", context), status=503)
