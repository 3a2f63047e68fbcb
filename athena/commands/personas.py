from dataclasses import asdict
from pathlib import Path

import click

from athena.commands import print_json
from athena.launch import installation
from personas.formats import folder, native

_PATH = click.Path(path_type=Path)


@click.group()
def persona() -> None:
    """Check, import and export personas."""


@persona.command()
@click.argument("path", type=_PATH)
def check(path: Path) -> None:
    """Print a persona's folder as parsed. Needs no database."""
    found = folder.read(path)
    parsed = native.parse(found.texts, fallback_name=path.resolve().name)
    print_json(asdict(parsed) | {"other_files": sorted(found.others)})


@persona.command("import")
@click.argument("path", type=_PATH)
@click.option("--slug", help="Her short name in URLs and commands. The default is the folder's name.")
@click.option("--replace", is_flag=True, help="Overwrite a persona of another name that has this slug.")
def import_(path: Path, slug: str | None, replace: bool) -> None:
    """Import a persona's folder, or a new version of it."""
    found = folder.read(path)
    parsed = native.parse(found.texts, fallback_name=path.resolve().name)
    with installation.opened():
        from athena.upkeep.persona_files import import_folder
        from personas.services import slug_for

        slug = slug_for(path.resolve().name) or slug_for(parsed.name) if slug is None else slug
        imported = import_folder(found, slug=slug, author="command line", replace=replace)
    for warning in parsed.warnings:
        installation.report(warning)
    click.echo(f"Imported {imported.name} as {imported.slug}")


@persona.command()
@click.argument("slug")
@click.argument("target", metavar="DIR", type=_PATH)
def export(slug: str, target: Path) -> None:
    """Write a persona's files into a new or empty folder."""
    with installation.opened():
        from personas.services import as_folder, get_persona

        folder.write(as_folder(get_persona(slug)), target)
    click.echo(f"Exported {slug} to {target}")


@click.command()
@click.argument("slug")
def prompt(slug: str) -> None:
    """Print a persona's system prompt."""
    with installation.opened():
        from athena.mind.prompt.preview import system_prompt
        from personas.services import get_persona

        click.echo(system_prompt(get_persona(slug)))


COMMANDS = [persona, prompt]
