"""Athena's own JSONL."""

from pathlib import PurePath

from athena.core.phrases import phrase
from personas.formats.json_files import Loose
from personas.formats.logs.log import Log, time_of


def is_start(first: Loose) -> bool:
    is_conversation = first.has("messages") and any(each.has("speaker") for each in first["messages"].items()[:1])
    return first.has("speaker") or is_conversation


def read(records: list[Loose]) -> list[Log]:
    log, known = Log(phrase("Athena history"), "history"), dict[str, object]()
    for record in records:
        within = f"{record['id'].text()}/" if record.has("messages") and len(records) > 1 else ""
        for each in record["messages"].items() if record.has("messages") else [record]:
            if not (each["speaker"].text() and each.has("text")):
                raise each.error("needs a `speaker` and a `text`.")
            id = each["id"].text() and within + each["id"].text()
            log.add(id, each["speaker"].text(), each["name"].text(), time_of(each["time"]), each["text"].text())
            if known.setdefault(log.lines[-1].id, log.lines[-1]) != log.lines[-1]:
                raise each.error(f"has the id {id!r}, which an earlier message has too.")
            log.hers |= {each["speaker"].text()} if each["from_persona"].flag() else set()
    log.former_chat = PurePath(records[0].file).stem
    return [log]
