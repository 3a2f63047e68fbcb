"""API tokens, and what each one reaches."""

import hashlib
import secrets
from dataclasses import dataclass

from channels_app.keys import CLIENT_PREFIX, CONSOLE, Key, check_platform
from channels_app.models import Token
from personas.errors import Denied, Invalid
from personas.models import Persona
from personas.services import get_persona


@dataclass(frozen=True)
class Access:
    name: str
    scope: str
    persona: Persona | None = None  # None: every persona
    platform: str = ""  # empty: every platform
    is_signed_in: bool = False  # to the console, and not by a token
    token_id: int | None = None

    def get_persona(self, slug: str) -> Persona:
        if self.persona is None:
            return get_persona(slug)
        if self.persona.slug != slug:
            raise Denied(f"This token is for the persona {self.persona.slug!r} only.")
        return self.persona

    def check_platform(self, platform: str) -> None:
        if self.platform and platform != self.platform:
            raise Denied(f"This token is for the platform {self.platform!r}, not {platform!r}.")

    def reach(self, slug: str, key: Key) -> Persona:
        self.check_platform(key.platform)
        return self.get_persona(slug)


def digest(secret: str) -> str:
    """The secrets are 256 random bits, so a fast hash is enough."""
    return hashlib.sha256(secret.encode(errors="replace")).hexdigest()


def platform_for(*, name: str, scope: str, platform: str) -> str:
    if scope == Token.Scope.OPERATOR:
        if platform:
            raise Invalid("An operator token reaches every platform; leave this out.", field="platform")
        return ""
    platform = check_platform(platform or name)
    if platform == CONSOLE or platform.startswith(CLIENT_PREFIX):
        raise Invalid(f"{platform!r} is reserved. Choose another platform.", field="platform")
    # A client never shares a platform with an adapter, whatever it is called.
    return check_platform(CLIENT_PREFIX + platform) if scope == Token.Scope.CLIENT else platform


def issue(token: Token) -> str:
    """Save the token and return its secret, which cannot be read again."""
    if not 1 <= len(token.name) <= 64:
        raise Invalid("Must have 1 to 64 characters.", field="name")
    secret = f"ath_{secrets.token_urlsafe(32)}"
    token.platform = platform_for(name=token.name, scope=token.scope, platform=token.platform)
    token.digest = digest(secret)
    token.save()
    return secret


def access_for(secret: str) -> Access | None:
    token = Token.objects.select_related("persona").filter(digest=digest(secret)).first()
    return Access(token.name, token.scope, token.persona, token.platform, token_id=token.pk) if token else None
