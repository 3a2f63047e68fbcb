"""Which installation this is, where its files are, and its keys."""

import hashlib
import os
from pathlib import Path
from typing import Any
from urllib.parse import urlsplit

from tzlocal import get_localzone_name

from athena.home import Home

# ONNX Runtime reports its use to Microsoft unless it finds this when it is imported.
os.environ["ORT_DISABLE_TELEMETRY"] = "1"


def env(name: str) -> str:
    return os.environ.get(name, "").strip()


def env_list(name: str) -> list[str]:
    return env(name).replace(",", " ").split()


def _bucket(url: str) -> dict[str, Any]:
    """Every part is named, so that boto never goes looking for an address or for keys of its own."""
    wanted = {"endpoint_url": "ENDPOINT", "access_key": "ACCESS_KEY", "secret_key": "SECRET_KEY"}
    options = {theirs: env(f"ATHENA_S3_{ours}") for theirs, ours in wanted.items()}
    if missing := [f"ATHENA_S3_{ours}" for theirs, ours in wanted.items() if not options[theirs]]:
        raise ValueError(f"a bucket in ATHENA_FILES needs {' and '.join(missing)}.")
    if not _is_address(options["endpoint_url"]):
        raise ValueError("ATHENA_S3_ENDPOINT must be an http(s) address with no key in it.")
    place = urlsplit(url)
    options |= {"bucket_name": place.netloc, "location": place.path.strip("/")}
    options["region_name"] = env("ATHENA_S3_REGION") or "us-east-1"
    return {"BACKEND": "athena.core.storage.bucket.Bucket", "OPTIONS": options}


def _is_address(url: str) -> bool:
    return url.startswith(("http://", "https://")) and "@" not in url and bool(urlsplit(url).hostname)


def _machine_zone() -> str:
    """UTC where the machine has no zone with a name."""
    try:
        return get_localzone_name() or "UTC"
    except (LookupError, ValueError):
        return "UTC"


# Django sets TZ to UTC, so the processes that this one starts could no longer tell.
ATHENA_MACHINE_ZONE = os.environ["ATHENA_MACHINE_ZONE"] = env("ATHENA_MACHINE_ZONE") or _machine_zone()

home = Home.from_environment()

ATHENA_HOME = home.path
ATHENA_CACHE = home.cache
ATHENA_PUBLIC_URL = env("ATHENA_PUBLIC_URL").rstrip("/")
if ATHENA_PUBLIC_URL and not _is_address(ATHENA_PUBLIC_URL):
    raise ValueError("ATHENA_PUBLIC_URL must be an address such as https://athena.example.")

_files = env("ATHENA_FILES")
ATHENA_FILES_ARE_REMOTE = _files.startswith("s3://")
if "://" in _files and not ATHENA_FILES_ARE_REMOTE:
    raise ValueError("ATHENA_FILES must be a folder, or s3://BUCKET/PREFIX.")
ATHENA_FILES_FOLDER: Path | None = None  # ATHENA_HOME itself
if _files:
    ATHENA_FILES_FOLDER = home.path / "copies" if ATHENA_FILES_ARE_REMOTE else Path(_files).expanduser().resolve()
STORAGES = {
    "default": _bucket(_files) if ATHENA_FILES_ARE_REMOTE else {"BACKEND": "athena.core.storage.disk.Disk"},
    "staticfiles": {"BACKEND": "django.contrib.staticfiles.storage.StaticFilesStorage"},
}
_safety_file = env("ATHENA_SAFETY_FILE") or (ATHENA_FILES_FOLDER or ATHENA_HOME) / "safety.yaml"
ATHENA_SAFETY_FILE = Path(_safety_file).expanduser().absolute()

# A key alone is often set for other programs, so it does not choose a paid endpoint.
_base_url, _model = env("OPENAI_BASE_URL"), env("ATHENA_MODEL")
_endpoint: dict[str, Any] = {
    "base_url": _base_url or "https://api.openai.com/v1",
    "api_key": env("OPENAI_API_KEY"),
    "model": _model,
    "context_window": int(env("ATHENA_CONTEXT_WINDOW") or 0),
}
ATHENA_ENVIRONMENT_ENDPOINT: dict[str, Any] | None = _endpoint if _base_url or _model else None
ATHENA_LOCAL_MODEL = env("ATHENA_LOCAL_MODEL")

# Python runs one thread of a process at a time, so turns get a worker for each core but the web process's.
_cores = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1
_workers = env("ATHENA_TURN_WORKERS") or str(max(min(_cores - 1, 4), 1))
if not (_workers.isdecimal() and 1 <= int(_workers) <= 10):
    raise ValueError("ATHENA_TURN_WORKERS must be a number from 1 to 10.")
ATHENA_TURN_WORKERS = int(_workers)

SECRET_KEY = env("ATHENA_SECRET_KEY") or home.secret_key()
installation = hashlib.sha256(f"installation {SECRET_KEY}".encode()).hexdigest()[:8]
