"""Encryption of stored keys, under a key derived from the installation's secret."""

import base64
import json
from collections.abc import Mapping
from typing import Any

from cryptography.fernet import Fernet, InvalidToken
from django.utils.crypto import salted_hmac

from athena.core.phrases import phrase
from personas.errors import AthenaError


def _cipher() -> Fernet:
    return Fernet(base64.urlsafe_b64encode(salted_hmac("athena.stored-keys", "", algorithm="sha256").digest()))


def encrypt(secret: str) -> str:
    return _cipher().encrypt(secret.encode()).decode() if secret else ""


def decrypt(stored: str) -> str:
    try:
        return _cipher().decrypt(stored).decode() if stored else ""
    except InvalidToken:
        raise AthenaError(
            phrase("A stored API key was encrypted under another secret.key. Enter the key again.")
        ) from None


def seal(values: Mapping[str, Any]) -> str:
    return encrypt(json.dumps(dict(values))) if values else ""


def unseal(sealed: str) -> dict[str, Any]:
    return dict(json.loads(decrypt(sealed) or "{}"))
