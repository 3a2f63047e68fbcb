"""The embedded default model: fetch llama-server and a small model, run it, and report how far that has got."""

import os
import secrets
import signal
import socket
import subprocess
import sys
import time
from contextlib import suppress
from dataclasses import replace
from pathlib import Path

import httpx2
from django.conf import settings

from athena.launch import programs
from athena.launch.installation import report
from athena.locks import locked
from personas.errors import AthenaError
from personas.llm import gguf_conversion, hub, local
from personas.llm.local import Status

QWEN = ("Qwen/Qwen3-1.7B-GGUF", "Qwen3-1.7B-Q8_0.gguf")
SMOLLM = "HuggingFaceTB/SmolLM2-135M-Instruct"
SERVER_WINDOW = 8192
RETRY_SECONDS = 30
# Left free, SmolLM2 writes halves of Chinese characters, and llama-server then fails the whole request.
ONE_PARAGRAPH = r"root ::= [^\n#\[] [^\n]*"


def run() -> None:
    signal.signal(signal.SIGTERM, lambda *_: sys.exit(0))
    try:
        server = programs.install(programs.LLAMA, settings.ATHENA_CACHE, _preparing) / "llama-server"
        _serve(server, *_choose())
    except (AthenaError, OSError) as error:
        detail = f"The local model is not available. {error} Add a model endpoint, or wait: it is tried again."
        report(detail)
        local.report(Status("failed", detail))
        time.sleep(RETRY_SECONDS)
        local.reset()


def _preparing(detail: str) -> None:
    report(detail)
    local.report(Status("preparing", detail))


def _choose() -> tuple[Path, Status]:
    """The model's file, and what to report once it is served."""
    try:
        file = hub.fetch(*QWEN, _preparing)
    except AthenaError as error:
        if not (isinstance(error, hub.HubRefused) or _smollm_file().exists()):
            raise
        _preparing(f"{error} Falling back to SmolLM2.")
    else:
        description = "Qwen3-1.7B, a small model on this machine."
        return file, Status(
            "ready", description, "Qwen3-1.7B", context_window=SERVER_WINDOW, max_output_tokens=1024, has_tools=True
        )
    description = (
        "SmolLM2-135M-Instruct, because Qwen3 could not be fetched. It only shows that the wiring works and "
        "cannot play a persona. Add a model endpoint to meet her properly."
    )
    # Its tokenizer spends about two tokens on a Chinese character where we estimate one, and it rambles if let.
    limits = Status("ready", description, "SmolLM2-135M-Instruct", context_window=3072, max_output_tokens=160)
    return _convert_smollm(), limits


def _smollm_file() -> Path:
    return Path(settings.ATHENA_CACHE, "models", "SmolLM2-135M-Instruct-Q8_0.gguf")


def _convert_smollm() -> Path:
    target = _smollm_file()
    target.parent.mkdir(parents=True, exist_ok=True)
    with locked(target.with_suffix(".lock")):
        if not target.exists():
            files = {name: hub.fetch(SMOLLM, name, _preparing) for name in gguf_conversion.SOURCE_FILES}
            _preparing("Converting SmolLM2 for llama-server")
            gguf_conversion.convert(files, target.with_suffix(".part"))
            target.with_suffix(".part").rename(target)
    return target


def _serve(program: Path, file: Path, ready: Status) -> None:
    _preparing(f"Starting {ready.model}")
    with socket.create_server(("127.0.0.1", 0)) as probe:
        port = probe.getsockname()[1]
    key, log_path = secrets.token_urlsafe(24), Path(settings.ATHENA_HOME, "logs", "llama-server.log")
    flags = ["--host", "127.0.0.1", "--port", str(port), "--ctx-size", str(SERVER_WINDOW), "--parallel", "1"]
    flags += ["--no-webui", "--jinja", "--reasoning-budget", "0", "--cache-ram", "1024", "--repeat-penalty", "1.1"]
    if not ready.has_tools:
        flags += ["--grammar", ONE_PARAGRAPH]
    with log_path.open("wb") as log:
        environment = os.environ | {"LLAMA_API_KEY": key}
        server = subprocess.Popen([program, "--model", file, *flags], stdout=log, stderr=log, env=environment)
    try:
        while server.poll() is None and not _is_up(port):
            time.sleep(0.2)
        if server.poll() is None:
            report(f"The local model is ready: {ready.detail}")
            local.report(replace(ready, port=port, api_key=key))
        raise AthenaError(f"llama-server ended with status {server.wait()}; see {log_path}.")
    finally:
        server.kill()
        server.wait()


def _is_up(port: int) -> bool:
    with suppress(httpx2.HTTPError):
        return httpx2.get(f"http://127.0.0.1:{port}/health", trust_env=False).is_success
    return False
