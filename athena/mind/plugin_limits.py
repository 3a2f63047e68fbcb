"""Calling a plugin's code in a thread of its own, so that a turn can leave it behind."""

import contextvars
import ctypes
import threading
from collections.abc import Callable
from concurrent import futures
from dataclasses import dataclass
from datetime import datetime, timedelta
from typing import TypeVar

from django.utils import timezone

from athena.core.database import release_connection, then_releasing

HOOK_SECONDS, TOOL_SECONDS = 10.0, 120.0
REST = timedelta(minutes=5)  # so that not every reply waits for the limit
MOST_STUCK = 2  # each may hold a database connection

Value = TypeVar("Value")


class CutOff(Exception):
    """It ran for too long."""


class Resting(Exception):
    """It was not called, because it was cut off before."""


@dataclass(frozen=True)
class _Overrun:
    threads: list[threading.Thread]
    at: datetime

    def stuck(self) -> list[threading.Thread]:
        return [each for each in self.threads if each.is_alive()]


_overruns: dict[str, _Overrun] = {}


def within(seconds: float, name: str, function: Callable[[], Value]) -> Value:
    last = _overruns.get(name)
    if last and (timezone.now() < last.at + REST or len(last.stuck()) >= MOST_STUCK):
        raise Resting
    outcome = futures.Future[Value]()

    def run() -> None:
        try:
            outcome.set_result(then_releasing(function))
        except BaseException as error:
            outcome.set_exception(error)

    release_connection()  # the plugin may need one
    thread = threading.Thread(target=contextvars.copy_context().run, args=[run], name=f"plugin {name}", daemon=True)
    thread.start()
    if futures.wait([outcome], seconds).done:
        return outcome.result()
    # Python raises this at the thread's next instruction: at once in a loop, and after a blocking call has returned.
    ctypes.pythonapi.PyThreadState_SetAsyncExc(ctypes.c_ulong(thread.ident or 0), ctypes.py_object(SystemExit))
    last = _overruns.get(name)
    _overruns[name] = _Overrun([*(last.stuck() if last else []), thread], timezone.now())
    raise CutOff(f"It did not return in {seconds:g} seconds, and was cut off.")
