"""A scratch installation for the benchmark, so that the real turn can run and leave nothing behind.

PostgreSQL looks for a table among a connection's temporary ones first. This process therefore uses one connection,
with an empty temporary twin of nearly every table. However the process ends, the twins go with it.
"""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

from celery import current_app
from django.apps import apps
from django.conf import settings
from django.db import connection
from django.db.backends.signals import connection_created
from django.db.models import Model
from django.test import override_settings

# Endpoints are used as they are, and their calls count against the real budget.
_REAL = {"personas.Endpoint", "personas.Lesson", "personas.ModelCall"}
# Fixed, so that scores can be compared. Nothing that a model makes up is fetched.
_RULES = "tools:\n  confirm: [file_write, file_delete, web_fetch]\n"
_FOR_EVER = 10**9


@contextmanager
def entered() -> Iterator[None]:
    """There is no way back, so only a process that ends afterwards may call this."""
    connection.close()
    connection.close_pool()  # type: ignore[attr-defined]
    connection.settings_dict["OPTIONS"]["pool"] |= {"max_size": 1, "max_lifetime": _FOR_EVER}
    connection_created.connect(_make_twins)
    current_app.conf.update(CELERY_BROKER_URL="memory://localhost/")  # the real workers must not be given its tasks
    with TemporaryDirectory(prefix="athena-evaluation-") as folder:
        (rules := Path(folder, "safety.yaml")).write_text(_RULES)
        with override_settings(
            ATHENA_FILES_FOLDER=Path(folder),
            ATHENA_FILES_ARE_REMOTE=False,
            ATHENA_SAFETY_FILE=rules,
            STORAGES=settings.STORAGES | {"default": {"BACKEND": "athena.core.storage.disk.Disk"}},
        ):
            yield


def empty() -> None:
    with connection.cursor() as cursor:
        cursor.execute(f"TRUNCATE {', '.join(f'pg_temp.{table}' for table in _twinned())} RESTART IDENTITY")


def set_next_id(model: type[Model], number: int) -> None:
    with connection.cursor() as cursor:
        cursor.execute(f"ALTER TABLE pg_temp.{model._meta.db_table} ALTER id RESTART WITH {number:d}")


def _twinned() -> list[str]:
    models = apps.get_models(include_auto_created=True)
    return sorted({each._meta.db_table for each in models if each._meta.label not in _REAL})


def _make_twins(connection: Any, **_: Any) -> None:
    """Each time that the connection is taken from the pool, since it may be a new one."""
    tables = _twinned()
    with connection.cursor() as cursor:
        cursor.execute("SELECT to_regclass(%s)", [f"pg_temp.{tables[0]}"])
        if cursor.fetchone() == (None,):
            cursor.execute("; ".join(f"CREATE TEMP TABLE {each} (LIKE {each} INCLUDING ALL)" for each in tables))
