"""How a restore has a running server stand aside: it asks by one file, and the supervisor answers by another."""

import socket
import time
from collections.abc import Iterator
from contextlib import contextmanager

from django.conf import settings

from athena.core.file_locks import try_lock
from athena.core.phrases import phrase
from athena.core.storage import store
from athena.home import Home
from personas.errors import AthenaError

PATIENCE_SECONDS = 60
MARK = ".athena-restoring"  # in a store that other machines see, for as long as this one is paused


def is_asked(home: Home) -> bool:
    return (home.restoring / "asked").exists()


def confirm(home: Home) -> None:
    if is_asked(home):
        (home.restoring / "paused").touch()


def ask(home: Home) -> None:
    """The pause lasts until the folder is removed, so a restore that is killed leaves the server paused."""
    (home.restoring / "asked").touch()
    if settings.ATHENA_FILES_FOLDER:
        store().write(MARK, f"{socket.gethostname()}, in {home.path}".encode())
    deadline = time.monotonic() + PATIENCE_SECONDS
    while home.is_served and not (home.restoring / "paused").exists():
        if time.monotonic() > deadline:
            raise AthenaError("The server did not pause. Stop it, and try again.")
        time.sleep(0.1)


def refuse_in_mid_restore(home: Home) -> None:
    if is_asked(home):
        raise AthenaError("A restore is under way, or was interrupted. If it was interrupted, run `athena recover`.")
    _refuse_if_restoring_elsewhere()


@contextmanager
def sole_restore(home: Home) -> Iterator[None]:
    from athena.upkeep import cluster

    with (home.run / "restore.lock").open("a") as lock:
        if not try_lock(lock):
            raise AthenaError(phrase("Another restore is under way."))
        if not is_asked(home):
            _refuse_if_restoring_elsewhere()
        with cluster.with_nobody_running():
            try:
                yield
            finally:
                if settings.ATHENA_FILES_FOLDER and not is_asked(home):
                    store().delete(MARK)


def _refuse_if_restoring_elsewhere() -> None:
    if settings.ATHENA_FILES_FOLDER and store().exists(MARK):
        raise AthenaError(
            f"A restore is under way, or was interrupted, on {store().read(MARK).decode()}. If it was interrupted, run "
            f"`athena recover` there. If that home is gone, delete {MARK} from ATHENA_FILES and restore again."
        )
