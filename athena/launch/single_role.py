"""`athena run ROLE`: one process with no supervisor, beside others on any number of machines."""

import logging
import os
import signal
import sys
import threading
import time
from contextlib import suppress
from functools import cache
from typing import TYPE_CHECKING, NoReturn

import psycopg
from django.apps import apps
from django.db import Error, connection

from athena.core.file_locks import locked
from athena.core.storage import copies
from athena.core.storage.base import StoreFailed
from athena.home import Home
from athena.launch import installation, web_address
from athena.launch.installation import report
from personas.errors import AthenaError, Conflict

if TYPE_CHECKING:
    from athena.upkeep.cluster import Session

REQUIRED = {
    "DATABASE_URL": "the PostgreSQL server",
    "REDIS_URL": "the Redis server",
    "ATHENA_SECRET_KEY": "50 or more random characters, or an existing installation's secret.key",
}
NO_LOCAL_MODEL = "The local model runs only under `athena serve`. Add a model endpoint."
LOOK_SECONDS = 2
FETCH_AGAIN_SECONDS = 60

logger = logging.getLogger(__name__)


def run(role: str, *, host: str, port: int, stop_seconds: float) -> NoReturn:
    if missing := [f"{name} ({what})" for name, what in REQUIRED.items() if not os.environ.get(name, "").strip()]:
        raise AthenaError(f"A process that runs alone needs what all the others have. Set {'; '.join(missing)}.")
    signal.signal(signal.SIGTERM, lambda *_: sys.exit(0))  # until the role sets its own
    signal.signal(signal.SIGINT, lambda *_: signal.raise_signal(signal.SIGTERM))
    web_address.allow_host(host)
    listener = web_address.listen(host, port) if role == "web" else None
    with installation.opened(prepare=False) as servers:
        from athena.launch import roles
        from athena.safety import policy
        from athena.upkeep import cluster

        home = servers.home
        policy.read_file()
        roles.in_a_thread(_stay_a_member, role, cluster.join(role))
        installation.prepare_database(home)
    _do_without_a_local_model(home)
    roles.in_a_thread(_keep_copies)
    if role in ("web", "turns"):
        roles.in_a_thread(_fetch_the_embedder)
    if listener:
        (home.run / "address").write_text(address := web_address.address(host, listener))
        report(f"The web process is running at {address}/")
        roles.web(str(listener.detach()))
    else:
        report(f"The {role} process is running.")
        os.dup2(os.open(os.devnull, os.O_WRONLY), 1)  # Celery's own remarks, which are not log lines
        _tell_celery_of_django()
        if role in ("turns", "background"):
            _limit_the_wait_for_tasks(role, stop_seconds)
            roles.worker(role)
        else:
            {"gateway": roles.gateway, "beat": roles.beat}[role]()
    _leave(f"The {role} process has stopped.")


def _leave(farewell: str, status: int = 0) -> NoReturn:
    report(farewell)
    os._exit(status)  # threads that still wait, as long polls do, must not hold up the exit


@cache  # Celery holds what this returns only weakly
def _tell_celery_of_django() -> object:
    """Its app was made before the settings were named, so it would find no task and close no connection."""
    from celery.fixups.django import DjangoFixup

    from athena import celery_app

    support = DjangoFixup(celery_app)
    support.install()
    celery_app.autodiscover_tasks([each.name for each in apps.get_app_configs()])
    return support


def _limit_the_wait_for_tasks(role: str, seconds: float) -> None:
    """Celery would wait for as long as a task takes. What is cut off is picked up by another worker."""
    from celery.signals import worker_shutting_down

    farewell = f"The {role} process has stopped, with work cut off."
    worker_shutting_down.connect(lambda **_: threading.Timer(seconds, _leave, [farewell]).start(), weak=False)


def _stay_a_member(role: str, session: "Session") -> None:
    from athena.upkeep import cluster

    while True:
        time.sleep(LOOK_SECONDS)
        with suppress(psycopg.Error, StoreFailed, OSError):  # they may be back by the next look
            try:
                session = cluster.join(role) if session.closed else session
            except Conflict as error:
                _leave(f"The {role} process was out of touch, and cannot go on. {error}", 1)
            session.execute("SELECT 1")


def _do_without_a_local_model(home: Home) -> None:
    """Or a turn with no endpoint would wait for ever for a supervisor to start one."""
    from athena.llm import local

    with locked(home.run / "local-model.lock"):
        if not home.is_served:
            local.report(local.Status("failed", NO_LOCAL_MODEL))


def _keep_copies() -> None:
    while True:
        time.sleep(LOOK_SECONDS)
        copies.refresh_if_stale()


def _fetch_the_embedder() -> None:
    """A background worker fetches it for its own machine. Without one here, recall would be by keyword alone."""
    from athena.llm import local_embedder
    from memory.models import VectorSpace

    while not local_embedder.is_installed():
        try:
            is_in_use = VectorSpace.objects.filter(embedder=local_embedder.REPOSITORY).exists()
            connection.close()
            if is_in_use:
                local_embedder.install(report)
        except (AthenaError, OSError, Error) as error:
            connection.close()
            logger.warning("The embedding model could not be fetched, and is tried again. %s", error)
            time.sleep(FETCH_AGAIN_SECONDS)
        time.sleep(LOOK_SECONDS)
