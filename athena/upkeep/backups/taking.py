"""Taking a backup."""

import tempfile
from importlib.metadata import version
from pathlib import Path

from django.conf import settings
from django.db import connection
from django.db.migrations.recorder import MigrationRecorder
from django.utils import timezone

from athena.upkeep.backups import archive
from athena.upkeep.backups.database import Database
from personas.errors import Invalid

SQL, HOME = "database.sql", "home"
KEPT = ("workspaces", "skills", "voices", "safety.yaml")
KEY, SERVERS = "secret.key", "mcp.json"  # mcp.json often holds keys


def kept_of(home: Path) -> list[str]:
    """With the files that a `prompt_file` option may name."""
    return [*KEPT, *sorted(path.name for path in home.glob("*") if path.suffix.lower() in (".md", ".txt"))]


def back_up(target: Path, database: Database, *, with_secrets: bool) -> archive.Manifest:
    home = Path(settings.ATHENA_HOME)
    if target.is_dir() or not target.parent.is_dir():
        raise Invalid(f"{target} must name a file, in a folder that exists.")
    if any(target.resolve().is_relative_to(home / name) for name in KEPT):
        raise Invalid(f"{target} is among the files that are backed up. Choose another place.")
    manifest = archive.Manifest(
        format=archive.FORMAT,
        athena=version("athena"),
        created_at=timezone.now(),
        migrations=sorted(".".join(key) for key in MigrationRecorder(connection).applied_migrations()),
        has_secrets=with_secrets,
    )
    with tempfile.TemporaryDirectory(dir=home / "run") as scratch:
        database.dump(Path(scratch, SQL))
        sources = {SQL: Path(scratch, SQL)} | {f"{HOME}/{name}": (home / name).resolve() for name in kept_of(home)}
        if with_secrets:
            Path(scratch, KEY).write_text(f"{settings.SECRET_KEY}\n")  # it may come from the environment
            sources |= {f"{HOME}/{KEY}": Path(scratch, KEY), f"{HOME}/{SERVERS}": (home / SERVERS).resolve()}
        archive.write(target, manifest, sources)
    return manifest


def keep_the_present(occasion: str, database: Database) -> Path:
    """With secrets, since it stays in the home beside them."""
    (folder := Path(settings.ATHENA_HOME, "backups")).mkdir(mode=0o700, exist_ok=True)
    target = folder / f"before-{occasion}-{timezone.now():%Y%m%d-%H%M%S}.zip"
    back_up(target, database, with_secrets=True)
    return target
