"""How a restore has a running server stand aside: it asks by one file, and the supervisor answers by another."""

import time
from collections.abc import Iterator
from contextlib import contextmanager

from athena.home import Home
from athena.launch.locks import is_held, try_lock
from personas.errors import AthenaError

PATIENCE_SECONDS = 60


def is_asked(home: Home) -> bool:
    return (home.restoring / "asked").exists()


def confirm(home: Home) -> None:
    if is_asked(home):
        (home.restoring / "paused").touch()


def ask(home: Home) -> None:
    """The pause lasts until the folder is removed, so a restore that is killed leaves the server paused."""
    (home.restoring / "asked").touch()
    deadline = time.monotonic() + PATIENCE_SECONDS
    while is_held(home.run / "serve.lock") and not (home.restoring / "paused").exists():
        if time.monotonic() > deadline:
            raise AthenaError("The server did not pause. Stop it, and try again.")
        time.sleep(0.1)


def refuse_in_mid_restore(home: Home) -> None:
    if is_asked(home):
        raise AthenaError("A restore is under way, or was interrupted. If it was interrupted, run `athena recover`.")


@contextmanager
def sole_restore(home: Home) -> Iterator[None]:
    with (home.run / "restore.lock").open("a") as lock:
        if not try_lock(lock):
            raise AthenaError("Another restore is under way.")
        yield
