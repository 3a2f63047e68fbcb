"""File locks. The kernel drops them when their process dies, so `kill -9` leaves none behind."""

import fcntl
import time
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import IO


@contextmanager
def locked(path: Path) -> Iterator[None]:
    with path.open("a") as file:
        fcntl.flock(file, fcntl.LOCK_EX)
        yield


def try_lock(file: IO[str], kind: int = fcntl.LOCK_EX) -> bool:
    try:
        fcntl.flock(file, kind | fcntl.LOCK_NB)
    except BlockingIOError:
        return False
    return True


def lock_soon(file: IO[str]) -> bool:
    """Tries a few times, since `is_held` holds a lock for an instant to see whether it is free."""
    for _ in range(5):
        if try_lock(file):
            return True
        time.sleep(0.1)
    return False


def is_held(path: Path) -> bool:
    with path.open("a") as file:
        return not try_lock(file, fcntl.LOCK_SH)
