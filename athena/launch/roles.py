"""The processes that the supervisor runs: `python -m athena.launch.roles ROLE`."""

import asyncio
import gc
import logging
import os
import signal
import socket
import sys
import threading
import time
import warnings
from contextlib import suppress
from pathlib import Path
from typing import Any

import django
from celery import bootsteps
from celery.beat import Service
from celery.exceptions import SecurityWarning
from celery.signals import worker_shutting_down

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
    from athena.upkeep import health

    class Pulse(bootsteps.StartStopStep):
        """Beats from the consumer's own loop, so it stops if the worker stops taking tasks."""

        requires = ("celery.worker.consumer.tasks:Tasks",)
        timer: Any = None

        def start(self, consumer: Any) -> None:
            health.pulse(queue)
            self.timer = consumer.timer.call_repeatedly(health.PULSE_SECONDS, health.pulse, (queue,))

        def stop(self, consumer: Any) -> None:
            if self.timer:
                self.timer.cancel()

    if queue == "turns":
        import athena.llm.client  # noqa: F401  (slow to load, and the first reply should not wait for it)
    else:
        os.nice(19)
        with suppress(OSError):  # Linux may share the processor by session first, and we have one of our own
            if os.getsid(0) == os.getpid():
                Path("/proc/self/autogroup").write_text("19")
    app.steps["consumer"].add(Pulse)
    warnings.simplefilter("ignore", SecurityWarning)  # about root with pickled tasks; ours are JSON
    options = [f"--queues={queue}", f"--hostname={queue}@%h", "--pool=threads", f"--concurrency={THREADS[queue]}"]
    solitary = ["--without-gossip", "--without-mingle", "--without-heartbeat", "--prefetch-multiplier=0"]
    _settle_in()
    app.start(["--quiet", "--skip-checks", "worker", *options, *solitary])


def beat() -> None:
    app.start(["--quiet", "--skip-checks", "beat"])


def _beat_beside() -> None:
    """A process of its own would cost 100 MB."""
    service = Service(app, scheduler_cls=app.conf.beat_scheduler)
    worker_shutting_down.connect(lambda **_: service.stop(), weak=False)
    try:
        service.start()
    except Exception:
        logging.exception("Beat failed, so this worker stops and is started again.")
        os.kill(os.getpid(), signal.SIGTERM)


def gateway() -> None:
    from athena.gateway import process

    asyncio.run(process.run())


def local_model() -> None:
    from athena.launch import local_model

    local_model.run()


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
    threading.Thread(target=_leave_with_supervisor, name="lifeline", daemon=True).start()
    django.setup()
    if role == "turns":
        threading.Thread(target=_beat_beside, name="beat", daemon=True).start()
    if role in THREADS:
        worker(role)
    else:
        {"web": web, "gateway": gateway, "local-model": local_model}[role](*arguments)  # type: ignore[operator]
    os._exit(0)  # threads that still wait, as long polls do, must not hold up the exit


if __name__ == "__main__":
    main(*sys.argv[1:])
