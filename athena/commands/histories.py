import sys
from pathlib import Path

import click

from athena.commands import agrees, audit, print_json
from athena.launch import installation
from personas.errors import Invalid
from personas.formats import folder
from personas.formats.logs import readers

_PATH = click.Path(path_type=Path)


@click.group()
def history() -> None:
    """Bring in chats from SillyTavern, Telegram Desktop or our own JSONL."""


@history.command()
@click.argument("file", type=_PATH)
def check(file: Path) -> None:
    """Print a history as it is read. Needs no database."""
    log = readers.read(file.name, folder.read_file(file, readers.MAX_BYTES))
    lines = [vars(line) | {"time": line.time.isoformat()} for line in log.lines]
    print_json({"format": log.format, "hers": sorted(log.hers), "skipped": log.skipped, "messages": lines})


@history.command("import")
@click.argument("file", type=_PATH)
@click.option("--persona", "slug", metavar="SLUG", help="The default is the persona who speaks in it.")
@click.option("--channel", metavar="PLATFORM:ID", default="", help="The default is one of its own.")
@click.option("--kind", type=click.Choice(["group", "private"]), help="The default follows the file.")
@click.option("--speaker", "pairs", metavar="NAME=her|PLATFORM:ID", multiple=True, help="Who a speaker is.")
@click.option("--preview", is_flag=True, help="Print what would be done, and store nothing.")
def import_(
    file: Path, slug: str | None, channel: str, kind: str | None, pairs: tuple[str, ...], preview: bool
) -> None:
    """Import a history. No model is called, and what she has already is skipped."""
    if not all("=" in pair for pair in pairs):
        raise Invalid("Give each as NAME=her or NAME=PLATFORM:ID.", field="--speaker")
    log = readers.read(file.name, folder.read_file(file, readers.MAX_BYTES))
    with installation.opened():
        from athena.upkeep import histories
        from memory.history import add_history
        from personas.services import chosen_personas

        names = {line.name for line in log.lines}
        found = [each for each in chosen_personas(slug) if slug or names & set(each.names)]
        if len(found) != 1:
            raise Invalid(
                f"{file.name} is a chat history. Import the persona first, and name her with --persona or --slug."
            )
        speakers = dict(pair.rsplit("=", 1) for pair in pairs)
        plan = histories.plan(log, found[0].names, channel=channel, kind=kind or "", speakers=speakers)
        if preview:
            return print_json(plan.preview())
        with click.progressbar(length=len(log.lines), label="Storing", file=sys.stderr) as bar:
            added = add_history(found[0], plan.channel, plan.kind, plan.past(), lambda done: bar.update(done - bar.pos))
        audit(found[0].slug, added=added)
    return print_json({"persona": found[0].slug, "added": added} | plan.preview())


@history.command()
@click.argument("channel", metavar="PLATFORM:ID")
@click.option("--persona", "slug", metavar="SLUG", required=True)
@click.option("--yes", is_flag=True, help="Go ahead without asking.")
def consolidate(channel: str, slug: str, yes: bool) -> None:
    """Estimate what it costs to have her make memories of an imported history, and then do it."""
    with installation.opened():
        from athena.upkeep import operation_kinds
        from channels_app import chats
        from channels_app.keys import parse_key
        from memory.consolidation.estimate import estimate
        from personas.services import get_persona

        persona = get_persona(slug)
        print_json(vars(cost := estimate(chats.get_channel(persona, parse_key(channel, field="channel")))))
        if cost.calls and agrees("Go ahead?", yes):
            audit(slug, calls=cost.calls)
            operation_kinds.KINDS[operation_kinds.CONSOLIDATE].run(
                persona, operation_kinds.whole_history(channel, cost.calls), installation.report
            )
