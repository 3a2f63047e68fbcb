"""Bringing the database up to this version."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from importlib.resources import files
from pathlib import Path

from django.core.management import call_command
from django.db import DatabaseError, connection, transaction
from django.db.migrations.executor import MigrationExecutor

from athena.core.phrases import phrase
from athena.upkeep import persona_files
from athena.upkeep.models import BundledPersona
from personas.errors import AthenaError
from personas.formats import folder
from personas.models import Persona

BUNDLED = Path(str(files("personas")), "bundled")
_LOCK = 0x41_54_48_4E


def prepare_database(report: Callable[[str], None], before_migrating: Callable[[], None] | None = None) -> None:
    with _one_at_a_time():
        executor = MigrationExecutor(connection)
        if executor.migration_plan(executor.loader.graph.leaf_nodes()):
            if before_migrating and executor.loader.applied_migrations:
                before_migrating()
            report(phrase("Preparing the database"))
            try:
                call_command("migrate", verbosity=0, interactive=False, skip_checks=True)
            except DatabaseError as error:
                raise AthenaError(f"The database could not be prepared: {' '.join(str(error).split())}") from None
        install_bundled_personas()


@transaction.atomic
def install_bundled_personas() -> None:
    for path in sorted(BUNDLED.iterdir()):
        if path.is_dir() and BundledPersona.objects.get_or_create(slug=path.name)[1]:  # noqa: SIM102
            if not Persona.objects.filter(slug=path.name).exists():
                persona_files.import_folder(
                    folder.read(path), slug=path.name, author="Athena", reason=phrase("Bundled")
                )


@contextmanager
def _one_at_a_time() -> Iterator[None]:
    with connection.cursor() as cursor:
        cursor.execute("SELECT pg_advisory_lock(%s)", [_LOCK])
        try:
            yield
        finally:
            cursor.execute("SELECT pg_advisory_unlock(%s)", [_LOCK])
