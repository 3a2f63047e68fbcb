"""Files that wait between a preview and its confirmation."""

import secrets
from typing import Any

from django.core.cache import cache
from django.http import HttpRequest

from athena.core.phrases import phrase
from personas.errors import Conflict, Invalid

KEPT_SECONDS = 1800


def held(request: HttpRequest) -> tuple[str, list[tuple[str, bytes]]]:
    """Those just chosen, or those that the form's `upload` names; and the name for them."""
    if chosen := [(str(each.name), each.read()) for each in request.FILES.getlist("chosen")]:
        cache.set(_key(request, token := secrets.token_hex(8)), chosen, KEPT_SECONDS)
        return token, chosen
    if not (token := request.POST.get("upload", "")).isalnum():
        raise Invalid(phrase("Choose a file."))
    files: Any = cache.get(_key(request, token))
    if files is None:
        raise Conflict(phrase("The upload is no longer here. Choose it again."))
    return token, files


def drop(request: HttpRequest, token: str) -> None:
    cache.delete(_key(request, token))


def _key(request: HttpRequest, token: str) -> str:
    return f"upload-{request.user.pk}-{token[:32]}"
