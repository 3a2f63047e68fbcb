"""One-time links. Whoever can run `athena login-link` is an operator, so no password is needed."""

import secrets
from datetime import timedelta

from django.contrib import auth
from django.contrib.auth.hashers import make_password
from django.contrib.auth.models import User
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect
from django.urls import reverse
from django.utils import timezone
from django.utils.translation import gettext as _
from django.views.decorators.cache import never_cache
from django.views.decorators.http import require_GET

from athena.console.models import SignInLink
from athena.console.pages import refusal
from channels_app.tokens import digest

LINK_LASTS = timedelta(hours=1)
OPERATOR, VIEWER = "operator", "viewer"


def new_link(user: User | None = None) -> str:
    secret = secrets.token_urlsafe(32)
    SignInLink.objects.filter(expires_at__lte=timezone.now()).delete()
    SignInLink.objects.create(digest=digest(secret), user=user, expires_at=timezone.now() + LINK_LASTS)
    return reverse("console:sign-in", args=[secret])


def built_in(*, read_only: bool) -> User:
    rights = {"is_active": True, "is_staff": True, "is_superuser": not read_only}
    created = rights | {"password": make_password(None)}
    name = VIEWER if read_only else OPERATOR
    return User.objects.update_or_create(username=name, defaults=rights, create_defaults=created)[0]


def redeem(secret: str) -> User | None:
    links = SignInLink.objects.filter(digest=digest(secret), expires_at__gt=timezone.now())
    link = links.exclude(user__is_active=False).select_related("user").first()
    if link is None or not links.delete()[0]:
        return None
    return link.user or built_in(read_only=False)


@require_GET
@never_cache
def sign_in(request: HttpRequest, secret: str) -> HttpResponse:
    if user := redeem(secret):
        auth.login(request, user, backend="django.contrib.auth.backends.ModelBackend")
    elif not request.user.is_authenticated:
        return refusal(request, 403, _("This link is spent"), _("This sign-in link was already used, or has expired."))
    return redirect("admin:index")


def locked_out(request: HttpRequest, *attempt: object, **options: object) -> HttpResponse:
    cause = _("There were too many wrong passwords. Wait ten minutes, or use a sign-in link.")
    return refusal(request, 429, _("Too many attempts"), cause)


def stale_form(request: HttpRequest, reason: str = "") -> HttpResponse:
    cause = _("Nothing was changed: the form was too old, or came from another address. Go back and reload it.")
    return refusal(request, 403, _("Not allowed"), f"{cause} ({reason})")
