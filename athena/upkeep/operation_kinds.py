"""The kinds of operation."""

import base64
import json
import mimetypes
import time
import uuid
from collections.abc import Callable
from dataclasses import dataclass
from datetime import datetime
from typing import Any

from django.db import transaction
from django.db.models import Max

from athena.core.database import release_connection
from athena.core.phrases import decoded, phrase
from athena.mind.consent import forget_me
from athena.tools.web import pages
from athena.upkeep import program
from channels_app import chats
from channels_app.history import Past
from channels_app.keys import parse_key
from memory import imports
from memory.consolidation.service import consolidate_now
from memory.forgetting.service import forget
from memory.forgetting.targets import Target
from memory.knowledge import documents, readers
from memory.knowledge.cutting import passages_of
from memory.models import Document, VectorSpace
from memory.search import index, vectors
from personas.config import options_for
from personas.models import Persona

HISTORY, FORGET, CONSOLIDATE, EVALUATE = "history", "forget", "consolidate", "evaluate"
KNOWLEDGE, UNDO_IMPORT = "knowledge", "undo_import"
Report = Callable[[str], None]


@dataclass(frozen=True)
class OperationKind:
    run: Callable[[Persona, Any, Report], dict[str, Any]]
    is_repeatable: bool  # running it twice does no harm and costs nothing
    queue: str = "background"


def _import_history(persona: Persona, request: Any, report: Report) -> dict[str, Any]:
    """A file's request has `chats`, and says who each speaker is. One that was posted as messages is itself a chat."""
    posted = request.get("chats", [request])
    parts = [
        imports.PastChat(
            parse_key(chat["channel"], field="channel"),
            chat["kind"],
            [Past(**each | {"time": datetime.fromisoformat(each["time"])}) for each in chat["messages"]],
        )
        for chat in posted
    ]
    total = sum(len(each.past) for each in parts)
    result: dict[str, Any] = imports.bring_in(
        persona,
        parts,
        uuid.UUID(request["import"]) if "import" in request else uuid.uuid4(),
        corrects="chats" in request,
        on_progress=lambda done: report(phrase("Stored {:,} of {:,}", done, total)),
    )
    for each in parts:
        channel = chats.find_channel(persona, each.key)
        if warning := _embed(persona, channel.pk if channel else 0, report):
            return result | warning
    return result


def _undo_import(persona: Persona, request: Any, report: Report) -> dict[str, Any]:
    return imports.undo(persona, request["target"])


def _read_document(persona: Persona, request: Any, report: Report) -> dict[str, Any]:
    if "url" in request:
        trusted = options_for(persona.pk).web_fetch_hosts
        page = pages.fetch(request["url"], trusted=trusted, limit=readers.MAX_BYTES, seconds=60)
        name, content = f"page{mimetypes.guess_extension(page.media_type.partition(';')[0]) or '.html'}", page.content
    else:
        name, content = request["file"], base64.b64decode(request["content"])
    sections = readers.read(name, content, report)
    report(phrase("Storing its passages"))
    with transaction.atomic():
        document = Document.objects.select_for_update().filter(operation=request["upload"]).first()
        if document is None:
            return {"warning": phrase("The document was deleted or replaced meanwhile.")}
        documents.fill(document, texts := list(passages_of(document.name, sections)), request["channels"])
    return {"added": len(texts)} | _embed(persona, index.scope_of(persona.pk, None, document.origins), report)


def _embed(persona: Persona, scope: int, report: Report) -> dict[str, str]:
    """Waits until all that is there now has its vector. If the embedder does not work, returns a warning."""
    waiting = vectors.missing(persona.pk).filter(scope=scope)
    waiting = waiting.filter(pk__lte=waiting.aggregate(last=Max("pk", default=0))["last"])

    def report_embedding() -> None:
        report(phrase("Searchable by keyword. {:,} are still to be embedded", waiting.count()))

    while waiting.exists():
        vectors.embed_missing(persona.pk, report_embedding)
        space = VectorSpace.objects.get(pk=persona.pk)
        if space.failures > 1 and not space.is_held:
            return {"warning": phrase("Searchable by keyword only until the embedder works. {}", space.error)}
        if waiting.exists():  # another worker is at it, or the first try failed
            report_embedding()
            release_connection()
            time.sleep(0.3)
    return {}


def _forget(persona: Persona, request: Any, report: Report) -> dict[str, Any]:
    """`reply` says where the person asked for it themselves."""
    counts = forget(persona, Target(**{name: value for name, value in request.items() if name != "reply"}))
    if "reply" in request:
        with transaction.atomic():
            forget_me.say_it_is_done(persona, **request["reply"])
    return counts


def _consolidate(persona: Persona, request: Any, report: Report) -> dict[str, Any]:
    channel, passes = chats.get_channel(persona, parse_key(request["channel"], field="channel")), 0
    while passes < request["passes"] and consolidate_now(channel.pk, history=request.get("history", False)):
        report(phrase("{} passes done", (passes := (passes + 1))))
    return {"passes": passes}


def _evaluate(persona: Persona, request: Any, report: Report) -> dict[str, Any]:
    """In a process of its own, since the benchmark swaps the tables under whatever runs it."""
    arguments = [f"--persona={persona.slug}", f"--scenes={request['scenes']}"]
    arguments += [f"--endpoint={request['endpoint']}"] if request["endpoint"] else []
    result: dict[str, Any] = decoded(json.loads(program.output_of(["evaluate", *arguments], report)))
    return result


def whole_history(channel: str, estimated_calls: int) -> dict[str, Any]:
    """The request for it. It stops not far past the estimate that was agreed to."""
    return {"channel": channel, "history": True, "passes": estimated_calls * 5 // 4 + 1}


KINDS = {
    HISTORY: OperationKind(_import_history, is_repeatable=True),
    UNDO_IMPORT: OperationKind(_undo_import, is_repeatable=True),
    KNOWLEDGE: OperationKind(_read_document, is_repeatable=True),
    # On the turns' queue, so that it never waits behind an import.
    FORGET: OperationKind(_forget, is_repeatable=True, queue="turns"),
    CONSOLIDATE: OperationKind(_consolidate, is_repeatable=False),
    EVALUATE: OperationKind(_evaluate, is_repeatable=False),
}
