import signal
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import TYPE_CHECKING

import click

from athena.commands import agrees, audit
from athena.core.phrases import for_output, phrase
from athena.launch import installation, restore_pause
from personas.errors import AthenaError, Invalid

if TYPE_CHECKING:
    from athena.upkeep.backups.restoration import Restoration


@click.command()
@click.argument("file", type=click.Path(path_type=Path))
@click.option("--with-secrets", is_flag=True, help="Also secret.key, which opens the stored keys, and mcp.json.")
def backup(file: Path, with_secrets: bool) -> None:
    """Write the database, workspaces and media to one file."""
    with installation.opened() as servers:
        from athena.upkeep.backups import later
        from athena.upkeep.backups.creation import back_up

        back_up(file, installation.database(servers.home), with_secrets=with_secrets)
        later.write(later.own_file())
        audit(file=file.name, with_secrets=with_secrets)
    click.echo(f"Wrote {file} ({file.stat().st_size / 1e6:,.1f} MB), {'with' if with_secrets else 'without'} secrets.")


@click.command()
@click.argument("file", type=click.Path(path_type=Path))
@click.option("--yes", is_flag=True, help="Do not ask first.")
@click.option(
    "--forgettings",
    "brought",
    type=click.Path(path_type=Path),
    metavar="FILE",
    multiple=True,
    help="Another home's forgettings file. One that lies beside the backup is found without this.",
)
def restore(file: Path, yes: bool, brought: tuple[Path, ...]) -> None:
    """Replace everything with a backup. The previous state is kept."""
    with _restoration(recovering=False) as restoration:
        from athena.upkeep.backups import later

        named = list(map(later.read, brought))
        manifest = restoration.verify(file)
        whole = phrase("{} is whole. It was taken on {:%Y-%m-%d %H:%M} UTC.", file.name, manifest.created_at)
        click.echo(for_output(whole))
        if not agrees(f"Replace everything in {restoration.home.path}?", yes):
            raise AthenaError("Nothing was changed.")
        restore_pause.ask(restoration.home)
        audit(file=file.name)  # first, so that it is there however this ends
        restoration.carry_out(file, manifest, named)
    click.echo(phrase("Restored. Timers and proactive contact are paused until `athena resume`."))


@click.command()
@click.argument("file", type=click.Path(path_type=Path))
def forgettings(file: Path) -> None:
    """Write what has been forgotten and narrowed, for a restore in a new home to take along."""
    if file.is_dir() or not file.parent.is_dir():
        raise Invalid(f"{file} must name a file, in a folder that exists.")
    with installation.opened():
        from athena.upkeep.backups import later

        later.write(file)
        audit(file=file.name)
    click.echo(f"Wrote {file}. Give it to `athena restore --forgettings`.")


@click.command()
def recover() -> None:
    """Finish an interrupted restore, or undo it if it cannot be finished."""
    with _restoration(recovering=True) as restoration:
        from athena.upkeep.backups.console_restore import RECOVERED

        if restoration.journal_file.exists():
            click.echo(for_output(restoration.finish_or_undo() or RECOVERED))
            audit()
        else:
            click.echo(phrase("Nothing to recover: no restore had changed anything."))


@click.command()
def validate() -> None:
    """Check sources, audiences, vectors and files."""
    with installation.opened():
        from athena.upkeep.validation import problems

        if found := problems():
            raise AthenaError("\n".join([f"Problems found: {len(found)}", *found]))
    click.echo("Sources, audiences, vectors and files are in order.")


@click.command(hidden=True)
@click.argument("number", type=int)
def chore(number: int) -> None:
    """What the background worker runs, for a scheduled backup or for a button in the console."""
    stopped = phrase("The server was stopped.")
    signal.signal(signal.SIGTERM, lambda *_: sys.exit(f"Error: {stopped}"))  # so that drafts are removed
    with installation.opened() as servers:
        from athena.upkeep import chores

        chores.carry_out(number, lambda: installation.database(servers.home))


@contextmanager
def _restoration(*, recovering: bool) -> Iterator["Restoration"]:
    with installation.opened(prepare=not recovering) as servers, restore_pause.sole_restore(servers.home):
        from athena.upkeep.backups.restoration import Restoration

        restoration = Restoration(servers.home, installation.database(servers.home), installation.report)
        try:
            yield restoration
        finally:
            restoration.clear_up()


COMMANDS = [backup, restore, forgettings, recover, validate, chore]
