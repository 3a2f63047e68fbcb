"""The local engines run as programs of their own: Piper is GPL, and neither should weigh on a worker when idle."""

import subprocess
import sys
import threading
from importlib.util import find_spec

from athena.core.phrases import phrase
from athena.tools.services.service_client import ServiceFailed

SECONDS = 120
_running = threading.Semaphore(2)


def require(module: str) -> None:
    if find_spec(module) is None:
        raise ServiceFailed(
            phrase("The local voice engines are not installed. Run: .venv/bin/pip install -r requirements-voice.txt")
        )


def run(*arguments: object, given: bytes) -> bytes:
    try:
        with _running:
            ran = subprocess.run(
                [sys.executable, *map(str, arguments)], input=given, capture_output=True, timeout=SECONDS
            )
    except subprocess.TimeoutExpired:
        raise ServiceFailed(f"The local engine took more than {SECONDS} seconds.") from None
    if ran.returncode:
        last_line = ran.stderr.decode(errors="replace").strip().rpartition("\n")[2]
        raise ServiceFailed(f"The local engine failed: {last_line[:200]}")
    return ran.stdout
