import sys
from pathlib import Path

import click

from athena.commands import agrees, audit, print_json
from athena.launch import installation
from personas.errors import Invalid
from personas.formats import folder
from personas.formats.logs import readers
from personas.formats.logs.dates import ORDERS
from personas.formats.logs.log import Log

_PATH = click.Path(path_type=Path)
_DATES = click.option("--dates", type=click.Choice(ORDERS), help="For dates such as 01/02/2024 that read either way.")


@click.group()
def history() -> None:
    """Bring in chats from SillyTavern, Telegram, WhatsApp, Discord, QQ or WeChat, or a CSV or our own JSONL."""


def _read(file: Path, dates: str | None) -> list[Log]:
    return readers.read(file.name, folder.read_file(file, readers.MAX_BYTES), dates=dates or "")


@history.command()
@click.argument("file", type=_PATH)
@_DATES
def check(file: Path, dates: str | None) -> None:
    """Print a history as it is read. Needs no database."""
    logs = _read(file, dates)
    chats = [
        {"format": log.format, "hers": sorted(log.hers), "skipped": log.skipped}
        | {"messages": [vars(line) | {"time": line.time.isoformat()} for line in log.lines]}
        for log in logs
    ]
    titled = [{"title": log.title} | chat for log, chat in zip(logs, chats, strict=True)]
    print_json(chats[0] if len(chats) == 1 else {"chats": titled})


@history.command("import")
@click.argument("file", type=_PATH)
@click.option("--persona", "slug", metavar="SLUG", help="The default is the persona who speaks in it.")
@click.option("--chat", metavar="TITLE", default="", help="Of a file with several chats, take only this one.")
@click.option("--channel", metavar="PLATFORM:ID", default="", help="The default is one of its own.")
@click.option("--kind", type=click.Choice(["group", "private"]), help="The default follows the file.")
@click.option("--speaker", "pairs", metavar="NAME=her|PLATFORM:ID", multiple=True, help="Who a speaker is.")
@_DATES
@click.option("--preview", is_flag=True, help="Print what would be done, and store nothing.")
def import_(
    file: Path,
    slug: str | None,
    chat: str,
    channel: str,
    kind: str | None,
    pairs: tuple[str, ...],
    dates: str | None,
    preview: bool,
) -> None:
    """Import a history. No model is called, and what she has already is skipped."""
    if not all("=" in pair for pair in pairs):
        raise Invalid("Give each as NAME=her or NAME=PLATFORM:ID.", field="--speaker")
    logs = _read(file, dates)
    with installation.opened():
        from athena.upkeep import histories
        from memory import imports
        from personas.services import chosen_personas

        names = {line.name for log in logs for line in log.lines}
        found = [each for each in chosen_personas(slug) if slug or names & set(each.names)]
        if len(found) != 1:
            raise Invalid(
                f"{file.name} is a chat history. Import the persona first, and name her with --persona or --slug."
            )
        speakers = dict(pair.rsplit("=", 1) for pair in pairs)
        plan = histories.plan(found[0], logs, chat=chat, channel=channel, kind=kind or "", speakers=speakers)
        shown = plan.preview()
        if preview:
            return print_json(shown)
        with click.progressbar(length=shown["messages"], label="Storing", file=sys.stderr) as bar:
            counts = imports.bring_in(
                found[0], plan.past(), plan.id, corrects=True, on_progress=lambda done: bar.update(done - bar.pos)
            )
        audit(found[0].slug, added=counts["added"])
    return print_json({"persona": found[0].slug, "import": str(plan.id)} | counts | shown)


@history.command("list")
@click.option("--persona", "slug", metavar="SLUG", required=True)
def list_(slug: str) -> None:
    """List her imports of history, newest first."""
    with installation.opened():
        from memory import imports
        from personas.services import get_persona

        print_json([vars(each) | {"time": each.time.isoformat()} for each in imports.listed(get_persona(slug))])


@history.command()
@click.argument("target", metavar="IMPORT|PLATFORM:ID")
@click.option("--persona", "slug", metavar="SLUG", required=True)
@click.option("--yes", is_flag=True, help="Go ahead without asking.")
def undo(target: str, slug: str, yes: bool) -> None:
    """Erase what one import added, or all that was imported into a channel, and what was made from it."""
    with installation.opened():
        from memory import imports
        from personas.services import get_persona

        persona = get_persona(slug)
        print_json(imports.preview_undo(persona, target))
        if agrees("Erase all this?", yes):
            audit(slug, messages=imports.undo(persona, target)["messages"])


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
