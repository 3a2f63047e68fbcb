"""One-time links. Whoever can run `athena login-link` is an operator, so no password is needed."""

import secrets
from datetime import timedelta

from django.contrib.auth.hashers import make_password
from django.contrib.auth.models import User
from django.urls import reverse
from django.utils import timezone

from athena.console.models import SignInLink
from channels_app.tokens import digest

LINK_LASTS = timedelta(hours=1)
OPERATOR = "operator"


def new_link() -> str:
    secret = secrets.token_urlsafe(32)
    SignInLink.objects.filter(expires_at__lte=timezone.now()).delete()
    SignInLink.objects.create(digest=digest(secret), expires_at=timezone.now() + LINK_LASTS)
    return reverse("console:sign-in", args=[secret])


def redeem(secret: str) -> User | None:
    deleted, _ = SignInLink.objects.filter(digest=digest(secret), expires_at__gt=timezone.now()).delete()
    if not deleted:
        return None
    rights = {"is_active": True, "is_staff": True, "is_superuser": True}
    created = rights | {"password": make_password(None)}
    return User.objects.update_or_create(username=OPERATOR, defaults=rights, create_defaults=created)[0]
