"""Taking a backup."""

import shutil
import tempfile
from contextlib import ExitStack
from importlib.metadata import version
from pathlib import Path

from django.conf import settings
from django.db import connection
from django.db.migrations.recorder import MigrationRecorder
from django.utils import timezone

from athena.core import storage
from athena.core.phrases import phrase
from athena.core.storage import copies
from athena.upkeep.backups import archive, backup_folder
from athena.upkeep.backups.database import Database
from channels_app.models import Message
from memory.models import Memory
from personas.errors import Conflict, Invalid
from personas.models import Persona

SQL, HOME = "database.sql", "home"
KEPT = ("workspaces", "skills", "voices", "safety.yaml")
SPARE_BYTES = 256 << 20
KEY, SERVERS = "secret.key", "mcp.json"  # mcp.json often holds keys


def kept_of(home: Path) -> list[str]:
    """With the files that a `prompt_file` option may name."""
    return [*KEPT, *sorted(path.name for path in home.glob("*") if path.suffix.lower() in (".md", ".txt"))]


def present_contents() -> archive.Contents | None:
    """None where a first start was cut off before these tables were made."""
    if not {model._meta.db_table for model in (Persona, Message, Memory)} <= {*connection.introspection.table_names()}:
        return None
    slugs = sorted(Persona.objects.values_list("slug", flat=True))
    return archive.Contents(personas=slugs, messages=Message.objects.count(), memories=Memory.objects.count())


def check_room() -> None:
    """For a backup that nobody asked for: a full disk would stop the database. The dump and the zip exist together."""
    with connection.cursor() as cursor:
        cursor.execute("SELECT sum(pg_table_size(relid))::bigint FROM pg_stat_user_tables")
        needed, free = 3 * cursor.fetchone()[0] + SPARE_BYTES, shutil.disk_usage(backup_folder.folder()).free
    if free < needed:
        raise Conflict(phrase("A backup may need {:,} MiB, and the disk has {:,} free.", needed >> 20, free >> 20))


def back_up(
    target: Path, database: Database, *, with_secrets: bool, report: archive.Report = archive.unheard
) -> archive.Manifest:
    home = Path(settings.ATHENA_HOME)
    if target.is_dir() or not target.parent.is_dir():
        raise Invalid(f"{target} must name a file, in a folder that exists.")
    if any(target.resolve().is_relative_to((storage.folder() / name).resolve()) for name in KEPT):
        raise Invalid(f"{target} is among the files that are backed up. Choose another place.")
    manifest = archive.Manifest(
        format=archive.FORMAT,
        athena=version("athena"),
        created_at=timezone.now(),
        migrations=sorted(".".join(key) for key in MigrationRecorder(connection).applied_migrations()),
        has_secrets=with_secrets,
        contents=present_contents(),
    )
    with tempfile.TemporaryDirectory(dir=home / "run", prefix=archive.SCRATCH) as scratch, ExitStack() as stack:
        database.dump(Path(scratch, SQL), report)
        files = stack.enter_context(copies.whole())  # after the dump, so that no record lacks its file
        sources = {SQL: Path(scratch, SQL)} | {f"{HOME}/{name}": (files / name).resolve() for name in kept_of(files)}
        if with_secrets:
            Path(scratch, KEY).write_text(f"{settings.SECRET_KEY}\n")  # it may come from the environment
            sources |= {f"{HOME}/{KEY}": Path(scratch, KEY), f"{HOME}/{SERVERS}": (files / SERVERS).resolve()}
        archive.write(target, manifest, sources, report)
    return manifest


def keep_the_present(occasion: str, database: Database) -> Path:
    """With secrets, since it stays in the home beside them."""
    target = backup_folder.new_file(f"before-{occasion}")
    back_up(target, database, with_secrets=True)
    return target
