"""Athena and a peer under one OneBot load, one after the other: python -m benchmarks.speed LOAD.py PEER_COMMAND…"""

import asyncio
import json
import os
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Any

import click
import psutil
from websockets.asyncio.client import connect
from websockets.exceptions import ConnectionClosed

PORT, MODEL_PORT = 18901, 18900
SOCKETS, IDLE_SECONDS = 500, 90
ATHENA = [sys.executable, str(Path(__file__).parents[1] / "manage.py")]
OPTIONS = {"burst_seconds": 0, "turns_per_minute": 0, "daily_token_budget": 0}


def answer_of(command: list[str]) -> Any:
    return json.loads(subprocess.run(command, check=True, stdout=subprocess.PIPE).stdout)


@contextmanager
def serving() -> Iterator[psutil.Process]:
    with subprocess.Popen([*ATHENA, "serve", "--port", str(PORT)], stdout=subprocess.PIPE, text=True) as server:
        try:
            if not any("Sign in" in line for line in server.stdout or ()):
                raise click.ClickException("Athena did not start.")
            yield psutil.Process(server.pid)
        finally:
            server.terminate()


def megabytes(server: psutil.Process) -> int:
    return round(sum(each.memory_full_info().pss for each in [server, *server.children(recursive=True)]) / 1e6)


async def idle_sockets(token: str) -> int:
    """How many still carry a message after a long silence, with no pings from our side."""
    options: dict[str, Any] = {"additional_headers": {"Authorization": f"Bearer {token}"}, "proxy": None}
    address = f"ws://127.0.0.1:{PORT}/ws/chat/marit/web:{{}}/"
    sockets = [await connect(address.format(number), ping_interval=None, **options) for number in range(SOCKETS)]
    await asyncio.sleep(IDLE_SECONDS)
    alive = 0
    for each in sockets:
        with suppress(ConnectionClosed):
            await each.send("not JSON")
            while json.loads(await each.recv())["type"] != "error":
                pass
            alive += 1
    return alive


def athena(load: str) -> dict[str, float]:
    answer_of([*ATHENA, "config", json.dumps(OPTIONS)])
    bridge = answer_of([*ATHENA, "connect", "onebot11", "--persona", "marit", "--open"])
    started = time.perf_counter()
    with serving() as server:
        figures = {"warm_start_seconds": round(time.perf_counter() - started, 1)}
        time.sleep(10)  # the embedder loads, and her own memories are embedded
        figures["idle_mb"] = megabytes(server)
        address = f"ws://127.0.0.1:{PORT}{bridge['path']}"
        figures |= answer_of([sys.executable, load, address, f"--token={bridge['token']}"])
        figures["after_load_mb"] = megabytes(server)
        token = subprocess.check_output([*ATHENA, "token", "sockets", "--scope=operator"], text=True).split()[-1]
        figures[f"sockets_alive_of_{SOCKETS}"] = asyncio.run(idle_sockets(token))
        return figures | {"after_sockets_mb": megabytes(server)}


@click.command()
@click.argument("load", type=click.Path(exists=True))
@click.argument("peer", nargs=-1, required=True)
def main(load: str, peer: tuple[str, ...]) -> None:
    """LOAD plays the bridge and the model. PEER is a command that prints LOAD's figures for another bot."""
    theirs = answer_of(list(peer))
    for name in ("DATABASE_URL", "REDIS_URL"):
        os.environ.pop(name, None)
    with tempfile.TemporaryDirectory() as home:
        os.environ.update(
            ATHENA_HOME=home, OPENAI_BASE_URL=f"http://127.0.0.1:{MODEL_PORT}/v1", ATHENA_MODEL="scripted"
        )
        ours = athena(load)
    for name, figure in ours.items():
        beside = f"  peer {theirs[name]}  ratio {figure / theirs[name]:.2f}" if name in theirs else ""
        print(f"{name}: {figure}{beside}")


if __name__ == "__main__":
    main()
