"""The embedded default model: fetch llama-server and a small model, run it, and report how far that has got."""

import os
import secrets
import signal
import socket
import subprocess
import sys
import time
from contextlib import suppress
from pathlib import Path

import httpx2
from django.conf import settings

from athena.core import network
from athena.core.phrases import phrase
from athena.launch import model_files, programs
from athena.launch.installation import report
from athena.llm import local
from athena.llm.local import Status
from personas.errors import AthenaError

SERVER_WINDOW = 8192
RETRY_SECONDS = 30
# A small model says its last line again unless copying costs it something. The breakers spare JSON, names and dates.
SAMPLING = ["--temp", "0.3", "--dry-multiplier", "0.8", "--dry-penalty-last-n", "400"]
SAMPLING += [part for breaker in '\n":_-./' for part in ("--dry-sequence-breaker", breaker)]


def run() -> None:
    signal.signal(signal.SIGTERM, lambda *_: sys.exit(0))
    try:
        server = programs.install(programs.LLAMA, settings.ATHENA_CACHE, _preparing) / "llama-server"
        _serve(server, model_files.choose(_preparing))
    except (AthenaError, OSError) as error:
        detail = phrase("The local model is not available. {} Add a model endpoint, or wait: it is tried again.", error)
        report(detail)
        local.report(Status("failed", detail))
        time.sleep(RETRY_SECONDS)
        local.reset()


def _preparing(detail: str) -> None:
    report(detail)
    local.report(Status("preparing", detail))


def _serve(program: Path, file: model_files.ModelFile) -> None:
    _preparing(phrase("Starting {}", file.name))
    with socket.create_server(("127.0.0.1", 0)) as probe:
        port = probe.getsockname()[1]
    key, log_path = secrets.token_urlsafe(24), Path(settings.ATHENA_HOME, "logs", "llama-server.log")
    flags = ["--host", "127.0.0.1", "--port", str(port), "--ctx-size", str(SERVER_WINDOW), "--parallel", "1"]
    flags += ["--no-webui", "--jinja", "--reasoning-budget", "0", "--cache-ram", "1024", *SAMPLING]
    with log_path.open("wb") as log:
        environment = os.environ | {"LLAMA_API_KEY": key}
        server = subprocess.Popen([program, "--model", file.path, *flags], stdout=log, stderr=log, env=environment)
    try:
        while server.poll() is None and not _is_up(port):
            time.sleep(0.2)
        if server.poll() is None:
            report(f"The local model is ready: {file.name}")
            detail = phrase("{}, a model on this machine.", file.name)
            local.report(Status("ready", detail, file.name, port, key, context_window=SERVER_WINDOW))
        raise AthenaError(f"llama-server ended with status {server.wait()}; see {log_path}.")
    finally:
        server.kill()
        server.wait()


def _is_up(port: int) -> bool:
    with suppress(httpx2.HTTPError), network.client() as client:
        return client.get(f"http://127.0.0.1:{port}/health").is_success
    return False
