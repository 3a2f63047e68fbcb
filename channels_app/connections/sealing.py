"""JSON that holds tokens, encrypted."""

import json
from collections.abc import Mapping
from typing import Any

from personas.llm.secrets import decrypt, encrypt


def seal(values: Mapping[str, Any]) -> str:
    return encrypt(json.dumps(dict(values))) if values else ""


def unseal(sealed: str) -> dict[str, Any]:
    return dict(json.loads(decrypt(sealed) or "{}"))
