"""The SDK's `OAuthStore`, in PostgreSQL so that all processes share it, and encrypted like every other secret."""

from contextlib import suppress
from datetime import timedelta
from typing import TYPE_CHECKING

from django.db import transaction
from django.db.models import Q
from django.utils import timezone

from athena.core.database import in_database, lock_until_commit
from athena.core.encryption import decrypt, encrypt
from athena.tools.models import McpCredential
from personas.errors import AthenaError

if TYPE_CHECKING:
    from mcp.client.oauth import StoreKey


class Store:
    async def get(self, key: "StoreKey", /) -> str | None:
        value: str | None = await in_database(_read)(key)
        return value

    async def compare_and_set(self, key: "StoreKey", old: str | None, new: str | None, ttl: int | None, /) -> bool:
        return bool(await in_database(_replace)(key, old, new, ttl))


def servers_with_tokens() -> set[str]:
    return set(McpCredential.objects.exclude(encrypted_secrets="").exclude(server="").values_list("server", flat=True))


def _read(key: "StoreKey") -> str | None:
    """What another secret.key encrypted counts as absent, so the operator is asked to sign in again."""
    row = McpCredential.objects.filter(key=str(key)).exclude(expires_at__lte=timezone.now()).first()
    with suppress(AthenaError):
        return (row and decrypt(row.encrypted_secrets)) or None
    return None


@transaction.atomic
def _replace(key: "StoreKey", old: str | None, new: str | None, ttl: int | None) -> bool:
    """The SDK builds its locks on this, so that two workers never spend one refresh token."""
    lock_until_commit("mcp credentials")
    if _read(key) != old:
        return False
    now = timezone.now()
    McpCredential.objects.filter(Q(key=str(key)) | Q(expires_at__lte=now)).delete()
    if new is not None:
        McpCredential.objects.create(
            key=str(key),
            server=(key.context.account or "") if key.context and key.kind == "tokens" else "",
            encrypted_secrets=encrypt(new),
            expires_at=None if ttl is None else now + timedelta(seconds=ttl),
        )
    return True
