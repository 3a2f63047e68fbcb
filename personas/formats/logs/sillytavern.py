"""SillyTavern's JSONL."""

from datetime import datetime

from athena.core.phrases import phrase
from personas.formats.json_files import Loose
from personas.formats.logs.log import Log, time_of


def is_start(first: Loose) -> bool:
    return first.has("mes", "chat_metadata", "user_name")


def read(records: list[Loose]) -> list[Log]:
    log, header = (
        Log(phrase("SillyTavern chat"), "sillytavern"),
        Loose(None, "") if records[0].has("mes") else records.pop(0),
    )
    time: datetime | None = time_of(header["create_date"]) if header["create_date"].value else None
    users, characters = [], set()
    for each in records:
        if not each.has("mes"):
            raise each.error("has no `mes`, so it is not a message.")
        kind, is_user = each["extra"]["type"].text(), each["is_user"].flag()
        name = each["name"].text() or header["user_name" if is_user else "character_name"].text() or "?"
        time = time_of(each["send_date"]) if each["send_date"].value or time is None else time
        # A message that was hidden from the prompt is marked as the system's too, and was still said.
        is_notice = each["is_system"].flag() and (kind not in ("", "narrator") or not (is_user or name in characters))
        if is_notice or not each["mes"].text():
            log.skipped[phrase("notices and empty messages")] += 1
            continue
        log.add("", name, name, time, each["mes"].text())
        users += [name] * is_user
        characters |= set() if is_user or kind == "narrator" else {name}
    log.is_private, log.hers = len(characters) <= 1, characters if len(characters) == 1 else set()
    log.former_chat = users[0] if log.is_private and users else next((f"chat/{line.id}" for line in log.lines), "")
    return [log]
