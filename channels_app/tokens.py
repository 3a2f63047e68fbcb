"""API tokens, and what each one reaches."""

import hashlib
import secrets
from dataclasses import dataclass, replace
from datetime import datetime, timedelta

from django.db import transaction
from django.utils import timezone

from athena.core import sql
from athena.core.phrases import phrase
from athena.core.rows import Columns
from channels_app.keys import CLIENT_PREFIX, CONSOLE, Key, check_platform
from channels_app.models import Channel, Token, UserToken
from personas.errors import Denied, Invalid
from personas.models import Persona
from personas.services import get_persona, persona_by_id

USER_PREFIX = "athu_"

_TOKEN = Columns(Token)
_BY_DIGEST = f"SELECT {_TOKEN} FROM channels_app_token token WHERE digest = %(digest)s"


@dataclass(frozen=True)
class Access:
    name: str
    scope: str
    persona: Persona | None = None  # None: every persona
    platform: str = ""  # empty: every platform
    is_signed_in: bool = False  # to the console, and not by a token
    token_id: int | None = None
    is_personal: bool = False
    user: str = ""  # the only one whom a user's token speaks as; the rest is its maker's
    expires_at: datetime | None = None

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
        persona = self.get_persona(slug)
        if self.user and not _is_chat_of(persona, key, self.user):
            raise Denied("This token reaches only the private chats of its own user.")
        return persona

    def check_speaker(self, sender_id: str) -> None:
        if self.user and sender_id != self.user:
            raise Denied(f"This token speaks only as {self.user!r}.")


def _is_chat_of(persona: Persona, key: Key, user: str) -> bool:
    """A private chat in which they alone have spoken, or an unused one that is named after them."""
    chat = Channel.objects.filter(persona=persona, platform=key.platform, external_id=key.id)
    found = set(chat.values_list("kind", "memberships__identity__platform", "memberships__identity__external_id"))
    is_unused = found <= {(Channel.Kind.PRIVATE, None, None)}
    return key.id == user if is_unused else found == {(Channel.Kind.PRIVATE, key.platform, user)}


def digest(secret: str) -> str:
    """The secrets are 256 random bits, so a fast hash is enough."""
    return hashlib.sha256(secret.encode(errors="replace")).hexdigest()


def platform_for(*, name: str, scope: str, platform: str) -> str:
    if scope == Token.Scope.OPERATOR:
        if platform:
            raise Invalid(phrase("An operator token reaches every platform; leave this out."), field="platform")
        return ""
    platform = check_platform(platform or name)
    if platform == CONSOLE or platform.startswith(CLIENT_PREFIX):
        raise Invalid(phrase("{!r} is reserved. Choose another platform.", platform), field="platform")
    # A client never shares a platform with an adapter, whatever it is called.
    return check_platform(CLIENT_PREFIX + platform) if scope == Token.Scope.CLIENT else platform


def check_personal(*, scope: str, is_personal: bool) -> None:
    if is_personal and scope == Token.Scope.ADAPTER:
        raise Invalid(
            phrase("An adapter's token does not reach /v1, so it cannot be one person's."), field="is_personal"
        )


def issue(token: Token) -> str:
    """Save the token and return its secret, which cannot be read again."""
    if not 1 <= len(token.name) <= 64:
        raise Invalid("Must have 1 to 64 characters.", field="name")
    check_personal(scope=token.scope, is_personal=token.is_personal)
    secret = f"ath_{secrets.token_urlsafe(32)}"
    token.platform = platform_for(name=token.name, scope=token.scope, platform=token.platform)
    token.digest = digest(secret)
    token.save()
    return secret


@transaction.atomic
def issue_for_user(maker: Access, *, user: str, slug: str | None, seconds: int) -> tuple[str, UserToken]:
    """Return the secret too, which cannot be read again."""
    if maker.scope != Token.Scope.CLIENT or maker.user:
        raise Denied("Only a front end's own `client` token makes tokens for its users.")
    persona, now = maker.get_persona(slug) if slug else maker.persona, timezone.now()
    # Locked, so that it cannot be revoked half way.
    token = Token.objects.select_for_update(no_key=True).filter(pk=maker.token_id or 0).first()
    if token is None:
        raise Denied("This token was revoked.")
    UserToken.objects.filter(maker=token, expires_at__lte=now).delete()
    secret, expires_at = f"{USER_PREFIX}{secrets.token_urlsafe(32)}", now + timedelta(seconds=seconds)
    made = UserToken.objects.create(
        digest=digest(secret), maker=token, persona=persona, user=user, expires_at=expires_at
    )
    return secret, made


def access_for(secret: str) -> Access | None:
    if not secret.startswith(USER_PREFIX):
        token = sql.query(_BY_DIGEST, _TOKEN.first, digest=digest(secret)).get()
        return _access(token, persona_by_id(token.persona_id) if token.persona_id else None) if token else None
    live = UserToken.objects.select_related("maker", "persona").filter(expires_at__gt=timezone.now())
    found = live.filter(digest=digest(secret)).first()
    return replace(_access(found.maker, found.persona), user=found.user, expires_at=found.expires_at) if found else None


def _access(token: Token, persona: Persona | None) -> Access:
    return Access(token.name, token.scope, persona, token.platform, token_id=token.pk, is_personal=token.is_personal)
