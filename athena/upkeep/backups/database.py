"""Athena's tables as SQL, by PostgreSQL's own program. Other tables in the database are left alone."""

import os
import subprocess
import tempfile
import time
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from django.apps import apps
from django.db import connection
from django.db.migrations.loader import MigrationLoader
from psycopg.conninfo import make_conninfo
from psycopg.pq import Conninfo

from athena.core.phrases import phrase
from personas.errors import AthenaError

SESSIONS = "django_session"
_NEEDS_17 = b"SET transaction_timeout = 0;"  # pg_dump always writes it, and older servers refuse it


@dataclass(frozen=True)
class Database:
    programs: Path

    def dump(self, file: Path, report: Callable[[str], None]) -> None:
        """From one snapshot, so the server may go on writing. A session is as good as a password, and stays out."""
        tables = [f"--table={table}" for table in our_tables()]
        flags = ["--no-owner", "--no-privileges", "--encoding=UTF8", f"--exclude-table-data={SESSIONS}"]
        file.touch(mode=0o600)

        def report_size() -> None:
            report(phrase("Reading the database: {:,} MiB", file.stat().st_size >> 20))

        self._run("pg_dump", *flags, *tables, f"--file={file}", meanwhile=report_size)
        with file.open("r+b") as sql:
            head = sql.read(1024)
            sql.seek(0)
            sql.write(head.replace(_NEEDS_17, b" " * len(_NEEDS_17)))

    def _run(self, program: str, *arguments: str, meanwhile: Callable[[], None]) -> None:
        settings = connection.settings_dict
        known = {option.keyword.decode() for option in Conninfo.get_defaults()}  # the rest are psycopg's or Django's
        options = {name: value for name, value in settings["OPTIONS"].items() if name in known}
        place: dict[str, Any] = {name: settings[name.upper()] or None for name in ("user", "host", "port")}
        address = make_conninfo(dbname=settings["NAME"], **place, **options)
        password = {"PGPASSWORD": settings["PASSWORD"]} if settings["PASSWORD"] else {}  # arguments are public
        with tempfile.TemporaryFile("w+", errors="replace") as errors:
            process = subprocess.Popen(
                [self.programs / program, "--no-password", f"--dbname={address}", *arguments],
                env=os.environ | password | {"PGOPTIONS": "-c client_min_messages=error"},
                stdin=subprocess.DEVNULL,
                stdout=subprocess.DEVNULL,
                stderr=errors,
            )
            try:
                while process.poll() is None:
                    meanwhile()
                    time.sleep(0.05)
            finally:
                process.kill()
                process.wait()
            if process.returncode:
                errors.seek(0)
                raise AthenaError(f"{program} failed: {' '.join(errors.read().split())[:500]}")


def our_tables() -> list[str]:
    """Before an upgrade, and in the middle of a restore, they are not yet those of the models."""
    loader = MigrationLoader(connection)
    applied = loader.project_state([key for key in loader.applied_migrations if key in loader.graph.nodes] or None)
    models = [model for each in (apps, applied.apps) for model in each.get_models(include_auto_created=True)]
    ours = {"django_migrations", *(model._meta.db_table for model in models)}
    return [table for table in connection.introspection.table_names() if table in ours]
