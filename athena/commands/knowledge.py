from pathlib import Path

import click

from athena.commands import audit, print_json
from athena.launch import installation
from personas.errors import AthenaError, NotFound
from personas.formats import folder

_PERSONA = click.option("--persona", "slug", metavar="SLUG", required=True)


@click.group()
def knowledge() -> None:
    """Give her documents: Markdown, text, PDF, Word or web pages."""


@knowledge.command()
@click.argument("source", metavar="FILE|URL")
@_PERSONA
@click.option("--name", help="The default is the file's. The same name replaces a document.")
@click.option("--channel", "channels", metavar="PLATFORM:ID", multiple=True, help="With none it is open.")
def add(source: str, slug: str, name: str | None, channels: tuple[str, ...]) -> None:
    """Read a document, and wait until she can recall it."""
    with installation.opened():
        from athena.upkeep import knowledge, operations
        from memory.knowledge.readers import MAX_BYTES
        from personas.services import get_persona

        is_url, path = source.lower().startswith(("http://", "https://")), Path(source)
        file = None if is_url else (path.name, folder.read_file(path, MAX_BYTES))
        name = name or (source[: knowledge.LONGEST_NAME] if is_url else path.name)
        started = knowledge.give(get_persona(slug), name, channels, file=file, url=source)
        operation = operations.see_through(started, installation.report)
        if operation.error:
            raise AthenaError(operation.error)
        audit(slug, passages=operation.result.get("added", 0))
    print_json({"name": name} | operation.result)


@knowledge.command("list")
@_PERSONA
def list_(slug: str) -> None:
    """Print her documents."""
    with installation.opened():
        from athena.upkeep import knowledge
        from personas.services import get_persona

        hers = knowledge.listed().filter(persona=get_persona(slug)).order_by("name")
        print_json([{name: getattr(each, name) for name in ("name", "channels", "passage_count")} for each in hers])


@knowledge.command()
@click.argument("name")
@_PERSONA
def delete(name: str, slug: str) -> None:
    """Delete a document and its passages."""
    with installation.opened():
        from memory.knowledge import documents
        from personas.services import get_persona

        if (document := get_persona(slug).documents.filter(name=name).first()) is None:
            raise NotFound(f"{slug!r} has no document {name!r}.")
        documents.delete(document)
        audit(slug)


COMMANDS = [knowledge]
