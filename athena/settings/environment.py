"""Which installation this is, and its keys."""

import hashlib
import os
from pathlib import Path
from typing import Any

from athena.home import Home


def env(name: str) -> str:
    return os.environ.get(name, "").strip()


def env_list(name: str) -> list[str]:
    return env(name).replace(",", " ").split()


home = Home.from_environment()

ATHENA_HOME = home.path
ATHENA_CACHE = home.cache
ATHENA_SAFETY_FILE = Path(env("ATHENA_SAFETY_FILE") or ATHENA_HOME / "safety.yaml").expanduser().absolute()
ATHENA_PUBLIC_URL = env("ATHENA_PUBLIC_URL").rstrip("/")

# A key alone is often set for other programs, so it does not choose a paid endpoint.
_base_url, _model = env("OPENAI_BASE_URL"), env("ATHENA_MODEL")
_endpoint: dict[str, Any] = {
    "base_url": _base_url or "https://api.openai.com/v1",
    "api_key": env("OPENAI_API_KEY"),
    "model": _model,
    "context_window": int(env("ATHENA_CONTEXT_WINDOW") or 0),
}
ATHENA_ENVIRONMENT_ENDPOINT: dict[str, Any] | None = _endpoint if _base_url or _model else None

SECRET_KEY = env("ATHENA_SECRET_KEY") or home.secret_key()
installation = hashlib.sha256(f"installation {SECRET_KEY}".encode()).hexdigest()[:8]
