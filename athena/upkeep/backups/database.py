"""Athena's tables to SQL and back, by PostgreSQL's own programs. Other tables in the database are left alone."""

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
from psycopg.conninfo import make_conninfo
from psycopg.pq import Conninfo

from personas.errors import AthenaError

_NEEDS_17 = b"SET transaction_timeout = 0;"  # pg_dump always writes it, and older servers refuse it


@dataclass(frozen=True)
class Database:
    programs: Path

    def dump(self, file: Path, report: Callable[[str], None]) -> None:
        """From one snapshot, so the server may go on writing. A session is as good as a password, and stays out."""
        tables = [f"--table={table}" for table in _our_tables()]
        flags = ["--no-owner", "--no-privileges", "--exclude-table-data=django_session"]
        file.touch(mode=0o600)

        def report_size() -> None:
            report(f"Reading the database: {file.stat().st_size >> 20:,} MiB")

        self._run("pg_dump", *flags, *tables, f"--file={file}", meanwhile=report_size)
        with file.open("r+b") as sql:
            head = sql.read(1024)
            sql.seek(0)
            sql.write(head.replace(_NEEDS_17, b" " * len(_NEEDS_17)))

    def load(self, file: Path) -> None:
        """In one transaction: it replaces every table or none."""
        drop = f"DROP TABLE IF EXISTS {', '.join(_our_tables())} CASCADE"
        flags = ["--no-psqlrc", "--quiet", "--single-transaction", "--set=ON_ERROR_STOP=1", "--set=VERBOSITY=terse"]
        self._run("psql", *flags, f"--command={drop}", f"--file={file}", "--command=ANALYZE")

    def _run(self, program: str, *arguments: str, meanwhile: Callable[[], None] = lambda: None) -> None:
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


def _our_tables() -> list[str]:
    """By prefix, since before a migration the tables are not yet those of the models."""
    prefixes = ("django_", *{f"{model._meta.app_label}_" for model in apps.get_models() if _is_by_label(model)})
    found = connection.introspection.table_names()
    return [connection.ops.quote_name(table) for table in found if table.startswith(prefixes)]


def _is_by_label(model: Any) -> bool:
    return bool(model._meta.db_table.startswith(f"{model._meta.app_label}_"))
