"""`athena serve`: start every process, restart what dies, and stop them all in order."""

import os
import signal
import socket
import subprocess
import sys
import threading
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from types import FrameType

from django.conf import settings
from django.db import Error, connection

from athena.core.backoff import wait_after
from athena.core.file_locks import lock_soon
from athena.home import Home
from athena.launch import installation, processes, restore_pause, standby, web_address
from athena.launch.embedded import EmbeddedServers
from athena.launch.installation import report
from personas.errors import AthenaError

FURTHER_TURNS = "turns-"  # and a number
GATEWAY, LOCAL_MODEL = "gateway", "local-model"  # each is started when it is first needed
READY_SECONDS = 180
STOP_SECONDS = 6


class Stop(BaseException):
    """Raised by SIGTERM, wherever the supervisor is, so that every `with` unwinds."""


class Child(processes.Recorded):
    def __init__(self, home: Home, name: str) -> None:
        super().__init__(home.run, name)
        self.started_at = 0.0
        self.failures = 0

    def keep_running(self, listener: socket.socket | None = None) -> None:
        if self.child and self.child.poll() is None:
            return
        age = time.monotonic() - self.started_at
        if self.child:
            if self.failures and age < wait_after(self.failures, first=1, longest=30).total_seconds():
                return
            report(f"The {self.name} process ended with status {self.child.returncode}. Starting it again.")
            self.failures = 1 if age > 120 else self.failures + 1
        self.started_at = time.monotonic()
        sockets = [listener.fileno()] if listener and self.name == "web" else []
        command = [sys.executable, "-P", "-m", "athena.launch.roles", self.name, *map(str, sockets)]
        # Each of glibc's arenas keeps what it once held, and Python's threads take turns anyway.
        # Our matrices are too small to be worth numpy's threads.
        environment = {"MALLOC_ARENA_MAX": "2", "OPENBLAS_NUM_THREADS": "1", **os.environ}
        # Its stdin is a lifeline: when we die, however we die, it reads the end and leaves.
        self.start(command, stdin=subprocess.PIPE, stdout=subprocess.DEVNULL, pass_fds=sockets, env=environment)


def serve(*, host: str, port: int, on_ready: Callable[[Home], None]) -> None:
    for number in (signal.SIGTERM, signal.SIGINT, signal.SIGHUP):
        if number == signal.SIGTERM or signal.getsignal(number) is not signal.SIG_IGN:  # nohup is respected
            signal.signal(number, _stop)
    web_address.allow_host(host)
    try:
        home = installation.set_up_django()
        with _sole_server(home):
            _check_safety_file()
            further = (f"{FURTHER_TURNS}{number + 1}" for number in range(1, settings.ATHENA_TURN_WORKERS))
            children = [Child(home, name) for name in ("web", "turns", *further, "background", GATEWAY, LOCAL_MODEL)]
            processes.stop(children, seconds=2)
            with web_address.listen(host, port) as listener, installation.opened() as servers:
                (home.run / "address").write_text(web_address.address(host, listener))
                try:
                    _supervise(children, servers, listener, lambda: on_ready(home))
                finally:
                    _ignore_signals()
                    # The model goes last, or turns in progress would fail instead of being picked up again.
                    processes.stop(children[:-1], seconds=STOP_SECONDS)
                    processes.stop(children[-1:], seconds=STOP_SECONDS)
    except Stop:
        report("Athena has stopped.")


@contextmanager
def local_model_on_demand(home: Home) -> Iterator[None]:
    """For a command that may call the model. While `athena serve` runs, that looks after it instead."""
    from athena.llm import local

    child, finished = Child(home, LOCAL_MODEL), threading.Event()

    def is_unattended() -> bool:
        return not (home.is_served or child.find())

    def watch() -> None:
        while not finished.wait(0.5):
            if local.is_wanted() and is_unattended():
                child.keep_running()

    if is_unattended():
        local.reset()
    (watcher := threading.Thread(target=watch, name=LOCAL_MODEL, daemon=True)).start()
    try:
        yield
    finally:
        finished.set()
        watcher.join()
        if child.child and child.child.poll() is None:
            processes.stop([child], seconds=STOP_SECONDS)
            local.reset()


def _supervise(
    children: list[Child], servers: EmbeddedServers, listener: socket.socket, on_ready: Callable[[], None]
) -> None:
    from athena.llm import local
    from athena.safety import policy
    from athena.upkeep import health

    policy.in_force()
    local.reset()
    health.forget_pulses()
    deadline: float | None = time.monotonic() + READY_SECONDS
    while True:
        _revive(servers)
        if restore_pause.is_asked(servers.home):
            _stand_aside(children, servers, listener)
            deadline = deadline and time.monotonic() + READY_SECONDS
        for child in children:
            if _is_wanted(child):
                child.keep_running(listener)
            elif child.child and child.name.startswith(FURTHER_TURNS):
                processes.stop([child], seconds=STOP_SECONDS)
                child.child = None
        if deadline and not (missing := health.silent_processes()):
            deadline = None
            on_ready()
        elif deadline and time.monotonic() > deadline:
            raise AthenaError(f"These did not start within {READY_SECONDS} s: {', '.join(missing)}.")
        connection.close()
        time.sleep(0.1 if deadline else 0.5)


def _stand_aside(children: list[Child], servers: EmbeddedServers, listener: socket.socket) -> None:
    report("Paused for a restore. If that was interrupted, run `athena recover`.")
    working = [child for child in children if child.name != LOCAL_MODEL]
    processes.stop(working, seconds=STOP_SECONDS)
    for child in working:
        child.child = None
    restore_pause.confirm(servers.home)
    standby.wait(servers.home, listener)


def _is_wanted(child: Child) -> bool:
    from athena.llm import local
    from athena.tools.mcp import config
    from channels_app.connections import holders

    if child.name.startswith(FURTHER_TURNS):  # an MCP server keeps its state, such as an open page, for one worker
        return not any(server.is_usable for server in config.read().servers)
    if child.name == GATEWAY and child.child is None:
        try:
            return holders.for_the_gateway().exists()
        except Error:
            return False
    return child.name != LOCAL_MODEL or local.is_wanted()


def _revive(servers: EmbeddedServers) -> None:
    if stopped := servers.stopped():
        report(f"{' and '.join(stopped)} stopped. Starting again.")
        try:
            servers.ensure_running()
        except AthenaError as error:
            report(str(error))
            time.sleep(5)


def _stop(number: int, frame: FrameType | None) -> None:
    _ignore_signals()
    raise Stop


def _ignore_signals() -> None:
    for number in (signal.SIGTERM, signal.SIGINT, signal.SIGHUP):
        signal.signal(number, signal.SIG_IGN)


def _check_safety_file() -> None:
    from athena.safety import policy

    policy.read_file()


@contextmanager
def _sole_server(home: Home) -> Iterator[None]:
    with home.serve_lock.open("a") as lock:
        if not lock_soon(lock):
            raise AthenaError(f"Athena is already running for {home.path}, at {home.address}.")
        yield
