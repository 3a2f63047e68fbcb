"""Stored keys are brought under this installation's secret, which a restore never changes."""

from collections.abc import Iterator
from contextlib import contextmanager, suppress
from typing import Any

from django.apps import apps
from django.conf import settings
from django.db import transaction

from athena.core.encryption import decrypt, encrypt
from personas.errors import AthenaError


@transaction.atomic
def adopt(their_secret: str) -> int:
    """Returns how many were dropped, since neither secret opens them."""
    dropped = 0
    for model in apps.get_models():
        rows: Any = model._default_manager
        for name in (field.name for field in model._meta.fields if field.name.startswith("encrypted_")):
            changed = []
            for pk, stored in rows.exclude(**{name: ""}).values_list("pk", name).iterator():
                if not _opened(stored, settings.SECRET_KEY):
                    plain = _opened(stored, their_secret) if their_secret else ""
                    changed.append(model(pk=pk, **{name: encrypt(plain)}))
                    dropped += not plain and name in ("encrypted_key", "encrypted_secrets")
            rows.bulk_update(changed, [name], batch_size=500)
    return dropped


def _opened(stored: str, secret: str) -> str:
    with _under(secret), suppress(AthenaError):
        return decrypt(stored)
    return ""


@contextmanager
def _under(secret: str) -> Iterator[None]:
    """A restore has its process to itself."""
    ours, settings.SECRET_KEY = settings.SECRET_KEY, secret
    try:
        yield
    finally:
        settings.SECRET_KEY = ours
