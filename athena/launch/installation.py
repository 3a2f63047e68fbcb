"""Getting an installation ready for a command: its folder, Django, its servers and its tables."""

import logging
import os
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from typing import TYPE_CHECKING, Any

import django
import psycopg
from django.apps import apps
from django.conf import settings
from django.core.exceptions import ImproperlyConfigured
from django.db import connection
from redis import Redis, RedisError

from athena.core.phrases import for_output
from athena.core.storage import copies
from athena.core.storage.base import StoreFailed
from athena.home import Home
from athena.launch import programs, restore_pause
from athena.launch.embedded import EmbeddedServers
from personas.errors import AthenaError

if TYPE_CHECKING:
    from athena.upkeep.backups.database import Database

logger = logging.getLogger(__name__)


def report(line: str) -> None:
    """Progress goes to stderr, so that a command's own output can be piped."""
    if apps.ready and settings.ATHENA_LOG_FORMAT == "json":
        logger.info("%s", line)
    else:
        print(for_output(line), file=sys.stderr, flush=True)


def set_up_django() -> Home:
    home = Home.from_environment()
    home.prepare()
    # Children must find the same installation, wherever they are started.
    os.environ.update(
        ATHENA_HOME=str(home.path), ATHENA_CACHE=str(home.cache), DJANGO_SETTINGS_MODULE="athena.settings"
    )
    url = os.environ.get("DATABASE_URL")
    if url and not url.startswith(("postgres://", "postgresql://")):
        raise AthenaError("DATABASE_URL must start with postgres://. Athena needs PostgreSQL with pgvector.")
    if not (os.environ.get("ATHENA_CONTEXT_WINDOW") or "0").isdecimal():
        raise AthenaError("ATHENA_CONTEXT_WINDOW must be a number of tokens, such as 32768.")
    try:
        django.setup()
    except psycopg.ProgrammingError:  # its message would quote the password
        raise AthenaError("DATABASE_URL is not a valid PostgreSQL URL. Percent-encode special characters.") from None
    except (ValueError, ImproperlyConfigured) as error:
        raise AthenaError(f"A setting in the environment is not valid: {error}") from None

    logging.captureWarnings(settings.ATHENA_LOG_FORMAT == "json")
    _open_the_store()
    return home


def _open_the_store() -> None:
    from athena.safety import policy

    if (folder := settings.ATHENA_FILES_FOLDER) and not settings.ATHENA_FILES_ARE_REMOTE:
        if not folder.is_dir():  # more likely a share that is not mounted than a wish for an empty one
            raise AthenaError(f"ATHENA_FILES names {folder}, which is not a folder.")
        os.environ["ATHENA_FILES"] = str(folder)
    try:
        policy.install_default()
        copies.refresh()
    except StoreFailed as error:
        raise AthenaError(f"{error} Check ATHENA_FILES and the ATHENA_S3_ variables.") from None


@contextmanager
def opened(*, prepare: bool = True) -> Iterator[EmbeddedServers]:
    """Works whether or not `athena serve` is running."""
    with EmbeddedServers(set_up_django(), report) as servers:
        try:
            _check_connections()
            if prepare:
                prepare_database(servers.home)
            yield servers
        finally:
            connection.close()
            connection.close_pool()  # type: ignore[attr-defined]


def prepare_database(home: Home) -> None:
    from athena.upkeep import preparation

    restore_pause.refuse_in_mid_restore(home)
    preparation.prepare_database(report, before_migrating=lambda: _back_up(home))


def database(home: Home) -> "Database":
    from athena.upkeep.backups.database import Database

    return Database(programs.install(programs.POSTGRES, home.cache, report))


def _back_up(home: Home) -> None:
    from athena.upkeep.backups.creation import keep_the_present

    if os.environ.get("ATHENA_BACKUP_BEFORE_MIGRATING") == "no":
        return
    try:
        report(f"The state before this upgrade is kept in {keep_the_present('migration', database(home))}")
    except AthenaError as error:
        advice = "To upgrade without one, set ATHENA_BACKUP_BEFORE_MIGRATING=no."
        raise AthenaError(f"No backup could be taken before upgrading the database. {error} {advice}") from None


def _check_connections() -> None:
    """Directly, because the pool would only say that it timed out."""
    try:
        parameters: dict[str, Any] = {"connect_timeout": 10, **connection.get_connection_params()}
        psycopg.connect(**parameters).close()
    except psycopg.Error as error:
        raise AthenaError(f"Cannot connect to PostgreSQL. Check DATABASE_URL: {' '.join(str(error).split())}") from None
    try:
        with Redis.from_url(settings.REDIS_URL, socket_connect_timeout=10) as client:
            client.ping()
    except (RedisError, ValueError) as error:
        raise AthenaError(f"Cannot connect to Redis. Check REDIS_URL: {error}") from None
