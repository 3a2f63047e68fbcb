from pathlib import Path

import click

from athena.commands import agrees, audit, histories, print_json
from athena.launch import installation
from personas.errors import Invalid
from personas.formats import detection, folder, native, records

_PATH = click.Path(path_type=Path)
_PICK = click.option("--pick", default="", help="Which of AstrBot's personas. The default is the one that it uses.")


@click.group()
def persona() -> None:
    """Check, import and export personas."""


@persona.command()
@click.argument("path", type=_PATH)
@_PICK
@click.pass_context
def check(context: click.Context, path: Path, pick: str) -> None:
    """Print a persona as it would be imported, with what goes where. Needs no database."""
    try:
        print_json(detection.preview(detection.read_path(path, pick=pick)))
    except detection.IsHistory:
        context.invoke(histories.check, file=path)


@persona.command("import")
@click.argument("path", type=_PATH)
@click.option("--slug", help="Her short name in URLs and commands. The default is the folder's name, or hers.")
@click.option("--replace", is_flag=True, help="Overwrite a persona of another name that has this slug.")
@_PICK
@click.pass_context
def import_(context: click.Context, path: Path, slug: str | None, replace: bool, pick: str) -> None:
    """Import a persona in any format, or a new version of her.

    A lorebook or a chat history is added to the persona whom --slug names.
    """
    try:
        found = detection.read_path(path, pick=pick)
    except detection.IsHistory:
        context.invoke(histories.import_, file=path, slug=slug)
        return
    parsed = native.parse(found.folder.texts, fallback_name=found.name)
    with installation.opened():
        from athena.upkeep.persona_transfer import bring_in
        from personas.services import slug_for

        usual = slug_for(path.resolve().name) if path.is_dir() and found.format not in ("AstrBot", "MaiBot") else ""
        slug = usual or slug_for(parsed.name) or "persona" if slug is None else slug
        imported = bring_in(found, slug=slug, author="command line", replace=replace)
        audit(imported.slug, replace=replace)
    placed = [f"{source} → {target}" for source, target in found.placed if source != target]
    placed += detection.models_of(found)
    placed += [f"Import {each} too with --pick" for each in found.choices if each != found.picked]
    placed += records.brought(found.records) if found.records else []
    placed += [f"Not carried: {each}" for each in detection.not_carried(found) if found.records]
    for line in [*placed, *(f"Not used: {each}" for each in found.unused), *parsed.warnings]:
        installation.report(line)
    is_addition = found.format == detection.LOREBOOK and imported.name != parsed.name
    if not is_addition and len(imported.names) > 1:
        installation.report(f"She answers to: {'; '.join(imported.names)}")
    click.echo(
        f"Added {parsed.name} to {imported.slug}" if is_addition else f"Imported {imported.name} as {imported.slug}"
    )


@persona.command()
@click.argument("slug")
@click.argument("target", metavar="DIR", type=_PATH)
@click.option("--with-memories", is_flag=True, help="Also what she has learned of real people.")
def export(slug: str, target: Path, with_memories: bool) -> None:
    """Write her into a new or empty folder; or, by its name, into a .zip, or a V3 card as .png or .json."""
    kind = target.suffix.lower().removeprefix(".")
    with installation.opened():
        from athena.upkeep import persona_transfer
        from personas.services import get_persona

        for each in persona_transfer.not_carried("" if target.is_dir() else kind, with_memories=with_memories):
            installation.report(f"Not carried: {each}")
        if kind not in persona_transfer.MEDIA_TYPES or target.is_dir():
            folder.write(persona_transfer.as_folder(get_persona(slug), with_memories=with_memories), target)
        elif target.exists():
            raise Invalid(f"{target} exists already. Give a new file.")
        else:
            target.write_bytes(persona_transfer.export(get_persona(slug), kind, with_memories=with_memories).content)
        audit(slug, with_memories=with_memories)
    click.echo(f"Exported {slug} to {target}")


@persona.command()
@click.argument("slug")
@click.option("--yes", is_flag=True, help="Save it without asking.")
def rewrite(slug: str, yes: bool) -> None:
    """Have the model write her soul again in the first person, and show the difference."""
    with installation.opened():
        from athena.upkeep import persona_files, soul_rewrite
        from personas.evolution import soul_diff
        from personas.services import get_persona

        her = get_persona(slug)
        base, soul = her.revisions.values_list("number", flat=True)[0], soul_rewrite.rewritten(her)
        click.echo(soul_diff(her.soul, soul))
        if agrees("Save it, as a new revision?", yes):
            persona_files.edit(
                her, changes={native.SOUL: soul}, author="command line", reason=soul_rewrite.REASON, base=base
            )
            audit(slug)


@click.command()
@click.argument("slug")
def prompt(slug: str) -> None:
    """Print a persona's system prompt."""
    with installation.opened():
        from athena.mind.context.preview import system_prompt
        from personas.services import get_persona

        click.echo(system_prompt(get_persona(slug)))


COMMANDS = [persona, prompt, histories.history]
