"""The processes that the supervisor runs: `python -m athena.launch.roles ROLE`."""

import asyncio
import gc
import os
import signal
import socket
import sys
import threading
import time
import warnings
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from typing import Any

import django
import psutil
from celery import bootsteps
from celery.exceptions import SecurityWarning

from athena.celery import app

# Turns wait seconds for their model and hold nothing meanwhile, so there can be many.
THREADS = {"turns": 128, "background": 8}


def web(descriptor: str) -> None:
    from django.urls import get_resolver

    from athena.api.server import BoundedServer
    from athena.asgi import application
    from athena.upkeep import health

    get_resolver().check()  # loads the views now, not on the first request
    server = BoundedServer(application, socket.socket(fileno=int(descriptor)), lambda: health.pulse("web"))
    _settle_in()
    server.run()


def worker(queue: str) -> None:
    from athena.upkeep import health, periodic

    class Pulse(bootsteps.StartStopStep):
        """Beats from the consumer's own loop, so it stops if the worker stops taking tasks."""

        requires = ("celery.worker.consumer.tasks:Tasks",)
        timer: Any = None

        def start(self, consumer: Any) -> None:
            health.pulse(queue)
            if queue == "background":  # only now, or a busy machine would be slow to start
                _yield_to_turns()
            self.timer = consumer.timer.call_repeatedly(health.PULSE_SECONDS, health.pulse, (queue,))

        def stop(self, consumer: Any) -> None:
            if self.timer:
                self.timer.cancel()

    if queue == "turns":
        import athena.llm.client  # noqa: F401  (slow to load, and the first reply should not wait for it)

        in_a_thread(periodic.repeat, periodic.refresh_this_worker)
    else:
        in_a_thread(periodic.repeat, periodic.make_round_if_due)
    app.steps["consumer"].add(Pulse)
    warnings.simplefilter("ignore", SecurityWarning)  # about root with pickled tasks; ours are JSON
    options = [f"--queues={queue}", f"--hostname={queue}@%h", "--pool=threads", f"--concurrency={THREADS[queue]}"]
    solitary = ["--without-gossip", "--without-mingle", "--without-heartbeat", "--prefetch-multiplier=0"]
    _settle_in()
    app.start(["--quiet", "--skip-checks", "worker", *options, *solitary])


def beat() -> None:
    from athena.upkeep import periodic

    periodic.repeat(periodic.sweep)


def in_a_thread(work: Callable[..., object], *arguments: object) -> None:
    threading.Thread(target=work, args=arguments, daemon=True).start()


def gateway() -> None:
    from athena.gateway import process

    asyncio.run(process.run())


def local_model() -> None:
    from athena.launch import local_model

    local_model.run()


def _yield_to_turns() -> None:
    with suppress(OSError):
        for thread in psutil.Process().threads() if sys.platform == "linux" else ():  # there each has its own priority
            os.setpriority(os.PRIO_PROCESS, thread.id, 19)
        os.nice(19)
        if os.getsid(0) == os.getpid():  # Linux may share the processor by session first, and we have one of our own
            Path("/proc/self/autogroup").write_text("19")


def _settle_in() -> None:
    """What is loaded by now stays for good, so the collector need not stop everything to look through it."""
    gc.freeze()
    gc.set_threshold(20_000)


def _leave_with_supervisor() -> None:
    while os.read(0, 1):
        pass
    os.killpg(0, signal.SIGTERM)
    time.sleep(3)
    os.killpg(0, signal.SIGKILL)


def main(role: str, *arguments: str) -> None:
    in_a_thread(_leave_with_supervisor)
    django.setup()
    if role == "turns":
        in_a_thread(beat)  # a process of its own would cost 100 MB
    if (queue := role.partition("-")[0]) in THREADS:
        worker(queue)
    else:
        {"web": web, "gateway": gateway, "local-model": local_model}[role](*arguments)  # type: ignore[operator]
    os._exit(0)  # threads that still wait, as long polls do, must not hold up the exit


if __name__ == "__main__":
    main(*sys.argv[1:])
