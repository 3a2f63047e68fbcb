"""Athena and a peer under one OneBot load, by turns: python -m benchmarks.speed LOAD.py PEER_COMMAND…"""

import asyncio
import json
import subprocess
import sys
import time
from contextlib import suppress
from statistics import median
from typing import Any

import click
import psutil
from websockets.asyncio.client import connect
from websockets.exceptions import ConnectionClosed

from benchmarks.server import PORT, fresh_server

RUNS = 3
SOCKETS, IDLE_SECONDS = 500, 90


def answer_of(command: list[str]) -> Any:
    return json.loads(subprocess.run(command, check=True, stdout=subprocess.PIPE).stdout)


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


def athena(load: str, *, with_sockets: bool) -> dict[str, float]:
    with fresh_server() as server:
        bridge = json.loads(server.output("connect", "onebot11", "--persona", "marit", "--open"))
        started = time.perf_counter()
        with server.serving() as process:
            figures = {"warm_start_seconds": round(time.perf_counter() - started, 1)}
            time.sleep(10)  # the embedder loads, and her own memories are embedded
            figures["idle_mb"] = megabytes(process)
            address = f"ws://127.0.0.1:{PORT}{bridge['path']}"
            figures |= answer_of([sys.executable, load, address, f"--token={bridge['token']}"])
            figures["after_load_mb"] = megabytes(process)
            if with_sockets:
                token = server.output("token", "sockets", "--scope=operator").split()[-1]
                figures[f"sockets_alive_of_{SOCKETS}"] = asyncio.run(idle_sockets(token))
                figures["after_sockets_mb"] = megabytes(process)
            return figures


@click.command()
@click.argument("load", type=click.Path(exists=True))
@click.argument("peer", nargs=-1, required=True)
def main(load: str, peer: tuple[str, ...]) -> None:
    """LOAD plays the bridge and the model. PEER is a command that prints LOAD's figures for another bot."""
    runs = [(answer_of(list(peer)), athena(load, with_sockets=number == RUNS - 1)) for number in range(RUNS)]
    for name in runs[-1][1]:
        line = f"{name}: {median(ours[name] for _, ours in runs if name in ours)}"
        if name in runs[0][0]:
            ratios = [ours[name] / theirs[name] for theirs, ours in runs]
            line += f"  peer {median(theirs[name] for theirs, _ in runs)}"
            line += f"  ratio {median(ratios):.2f} ({min(ratios):.2f} to {max(ratios):.2f})"
        print(line)


if __name__ == "__main__":
    main()
