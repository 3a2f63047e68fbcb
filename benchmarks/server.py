"""A real server with an empty home of its own, from this checkout or another."""

import json
import os
import subprocess
import sys
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

import click
import psutil

PORT, MODEL_PORT = 18901, 18900
HERE = Path(__file__).parents[1]
OPTIONS = {"burst_seconds": 0, "turns_per_minute": 0, "daily_token_budget": 0}


class Server:
    def __init__(self, checkout: Path, home: str) -> None:
        self.checkout, self.command = checkout, [sys.executable, str(checkout / "manage.py")]
        self.environment = {
            name: value for name, value in os.environ.items() if name not in ("DATABASE_URL", "REDIS_URL")
        }
        self.environment |= {"ATHENA_HOME": home, "PYTHONPATH": str(checkout), "ATHENA_MODEL": "scripted"}
        self.environment["OPENAI_BASE_URL"] = f"http://127.0.0.1:{MODEL_PORT}/v1"

    def output(self, *arguments: str) -> str:
        return subprocess.check_output([*self.command, *arguments], env=self.environment, cwd=self.checkout, text=True)

    @contextmanager
    def serving(self) -> Iterator[psutil.Process]:
        command = [*self.command, "serve", "--port", str(PORT)]
        with subprocess.Popen(
            command, env=self.environment, cwd=self.checkout, stdout=subprocess.PIPE, text=True
        ) as process:
            try:
                if not any("Sign in" in line for line in process.stdout or ()):
                    raise click.ClickException("Athena did not start.")
                yield psutil.Process(process.pid)
            finally:
                process.terminate()


@contextmanager
def fresh_server(checkout: Path = HERE) -> Iterator[Server]:
    """It is configured, and not yet started."""
    with tempfile.TemporaryDirectory() as home:
        (server := Server(checkout.resolve(), home)).output("config", json.dumps(OPTIONS))
        yield server
