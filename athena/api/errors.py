"""The one shape of an error: {"error": {"code", "message", "fields"}}."""

from typing import Any

from django.core.exceptions import DisallowedHost
from django.db import OperationalError
from django.http import Http404, HttpRequest, HttpResponse, JsonResponse
from django.views import defaults
from rest_framework import exceptions
from rest_framework.response import Response

from athena.api.rates import TooOften
from athena.api.serializers import MAX_ERRORS, describe_errors, field_errors
from personas.errors import AthenaError, Conflict, Denied, Invalid, NotFound

_STATUS: dict[type[Exception], int] = {Invalid: 400, Denied: 403, NotFound: 404, Conflict: 409, TooOften: 429}


def error_body(code: str, message: str, fields: dict[str, str] | None = None) -> dict[str, Any]:
    return {"error": {"code": code, "message": message, "fields": fields or {}}}


def openai_error_body(status: int, code: str, message: str, param: str = "") -> dict[str, Any]:
    """Under /v1, errors have the shape that OpenAI's clients read."""
    kind = "invalid_request_error" if status < 500 else "server_error"
    return {"error": {"message": message, "type": kind, "code": code, "param": param or None}}


def status_of(error: AthenaError) -> int:
    return next((status for kind, status in _STATUS.items() if isinstance(error, kind)), 503)


def handle(error: Exception, context: dict[str, Any]) -> Response | None:
    if isinstance(error, AthenaError):
        fields = {error.field: error.cause} if isinstance(error, Invalid) and error.field else None
        wait = {"Retry-After": str(error.retry_after)} if isinstance(error, TooOften) else None
        return Response(error_body(error.code, str(error), fields), status_of(error), headers=wait)
    if isinstance(error, exceptions.ValidationError):
        fields = field_errors(error.detail)
        return Response(error_body(Invalid.code, describe_errors(fields), dict(list(fields.items())[:MAX_ERRORS])), 400)
    if isinstance(error, exceptions.APIException):
        headers = {"WWW-Authenticate": "Bearer"} if error.status_code == 401 else None
        return Response(error_body(error.default_code, str(error.detail)), error.status_code, headers=headers)
    if isinstance(error, Http404):
        return Response(error_body(NotFound.code, str(error) or "There is nothing with that id."), 404)
    if isinstance(error, OperationalError):
        return Response(error_body("unavailable", "The database is not answering. Send it again shortly."), 503)
    return None


def bad_request(request: HttpRequest, exception: Exception) -> HttpResponse:
    is_host = isinstance(exception, DisallowedHost)
    message = "This host name is not in ATHENA_ALLOWED_HOSTS." if is_host else "The request is malformed."
    return JsonResponse(error_body("bad_request", message), status=400)


def not_found(request: HttpRequest, exception: Exception) -> HttpResponse:
    if not request.path.startswith("/api/"):
        return defaults.page_not_found(request, exception)
    return JsonResponse(error_body(NotFound.code, "There is no such route. Routes end with a slash."), status=404)


def server_error(request: HttpRequest) -> HttpResponse:
    return JsonResponse(error_body("internal", "An internal error. The server's log has the details."), status=500)
