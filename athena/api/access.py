from typing import Any, TypeVar

from django.contrib.auth.models import AnonymousUser
from django.db.models import Model, QuerySet
from rest_framework import exceptions
from rest_framework.authentication import BaseAuthentication
from rest_framework.permissions import BasePermission
from rest_framework.request import Request

from athena.api import rates
from channels_app import tokens
from channels_app.models import Token
from channels_app.tokens import Access
from personas.errors import Denied, Invalid

OPERATORS = (Token.Scope.OPERATOR,)
ADAPTERS = (Token.Scope.OPERATOR, Token.Scope.ADAPTER)
Row = TypeVar("Row", bound=Model)


class BearerToken(BaseAuthentication):
    def authenticate(self, request: Request) -> tuple[AnonymousUser, Access]:
        scheme, _, secret = request.headers.get("Authorization", "").partition(" ")
        if scheme.lower() != "bearer":
            raise exceptions.NotAuthenticated("Send the header `Authorization: Bearer TOKEN`.")
        access = tokens.access_for(secret.strip())
        if access is None:
            raise exceptions.AuthenticationFailed("This token is unknown, has expired or was revoked.")
        rates.spend(access)
        return AnonymousUser(), access

    def authenticate_header(self, request: Request) -> str:
        return "Bearer"


class HasScope(BasePermission):
    """A view is for operators unless its `scopes` say otherwise."""

    def has_permission(self, request: Request, view: Any) -> bool:
        access = access_of(request)
        if access.scope not in getattr(view, "scopes", OPERATORS):
            raise Denied(f"A token of the scope {access.scope!r} does not reach this route.")
        if getattr(view, "is_installation_wide", False):
            require_every_persona(request)
        if "\x00" in request.path or any("\x00" in value for value in request.query_params.values()):
            raise Invalid("The URL holds a NUL character.")
        return True


def access_of(request: Request) -> Access:
    assert isinstance(request.auth, Access)
    return request.auth


def require_every_persona(request: Request, why: str = "This concerns every persona") -> None:
    if access_of(request).persona:
        raise Denied(f"{why}, and this token is for one.")


def within_reach(request: Request, rows: QuerySet[Row], path: str = "persona") -> QuerySet[Row]:
    """Narrow rows to the token's persona, and to `?persona=` if it is given."""
    access, slug = access_of(request), request.query_params.get("persona")
    persona = access.get_persona(slug) if slug else access.persona
    return rows.filter(**{path: persona.pk}) if persona else rows
