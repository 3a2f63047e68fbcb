"""Child processes that are written down, so that a later start can find what a killed one left behind."""

import json
import os
import signal
import subprocess
import time
from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path
from typing import Any

import psutil


def _birth(process: psutil.Process) -> float:
    """Since boot, because a step of the clock moves `create_time`."""
    return process.create_time() - psutil.boot_time()


def is_alive(process: psutil.Process) -> bool:
    try:
        return process.is_running() and process.status() != psutil.STATUS_ZOMBIE
    except psutil.Error:
        return False


def end(processes: Sequence[psutil.Process], *, seconds: float, how: int = signal.SIGTERM) -> None:
    """Ask, wait, then insist."""
    for request, patience in ((how, seconds), (signal.SIGKILL, 5)):
        for process in filter(is_alive, processes):
            with suppress(psutil.Error):
                process.send_signal(request)
        deadline = time.monotonic() + patience
        while any(map(is_alive, processes)) and time.monotonic() < deadline:
            time.sleep(0.02)


class Recorded:
    def __init__(self, run_folder: Path, name: str) -> None:
        self.name = name
        self.record = run_folder / f"{name}.pid"
        self.child: subprocess.Popen[bytes] | None = None

    def start(self, command: Sequence[str | os.PathLike[str]], **options: Any) -> None:
        # Its own session keeps Ctrl-C from reaching it, so that things stop in order.
        options.setdefault("stdin", subprocess.DEVNULL)
        self.child = subprocess.Popen(command, start_new_session=True, **options)
        self.record.write_text(json.dumps({"pid": self.child.pid, "birth": _birth(psutil.Process(self.child.pid))}))

    def find(self) -> psutil.Process | None:
        """The live process that the record names. A stranger that inherited its id is not it."""
        if self.child:
            self.child.poll()  # collects it if it has ended
        try:
            written = json.loads(self.record.read_text())
            process = psutil.Process(written["pid"])
            is_ours = abs(_birth(process) - written["birth"]) < 0.05 and os.getsid(process.pid) == process.pid
        except (OSError, ValueError, psutil.Error):
            return None
        return process if is_ours and is_alive(process) else None


def stop(recorded: Sequence[Recorded], *, seconds: float, how: int = signal.SIGTERM) -> None:
    running = [process for each in recorded if (process := each.find())]
    descendants = []
    for process in running:
        with suppress(psutil.Error):
            descendants += process.children(recursive=True)
    end(running, seconds=seconds, how=how)
    end(descendants, seconds=1)
    for each in recorded:
        if each.child:
            each.child.poll()
        each.record.unlink(missing_ok=True)
