"""SillyTavern's JSONL, Telegram Desktop's JSON, and our own JSONL."""

import re
from collections.abc import Callable, Iterator
from contextlib import suppress
from datetime import datetime
from pathlib import PurePath

from athena.core.encoding import decode
from athena.core.phrases import phrase
from personas.errors import InvalidFile
from personas.formats import json_files
from personas.formats.json_files import Loose
from personas.formats.logs.log import Log, time_of

MAX_BYTES, MOST_MESSAGES = 200 << 20, 1_000_000
_TELEGRAM_PRIVATE = ("personal_chat", "bot_chat", "saved_messages")


def is_log(file: str, content: bytes) -> bool:
    with suppress(InvalidFile):
        return _reader_for(next(_records(file, content), Loose(None, file))) is not None
    return False


def read(file: str, content: bytes) -> Log:
    records = list(_records(file, content))
    reader = _reader_for(records[0]) if records else None
    if reader is None:
        raise InvalidFile(
            "is not a chat from SillyTavern or Telegram Desktop, nor lines of {id, speaker, time, text}.", file=file
        )
    log = reader(records)
    if not 0 < len(log.lines) <= MOST_MESSAGES:
        raise InvalidFile(f"has {len(log.lines):,} messages; it must have 1 to {MOST_MESSAGES:,}.", file=file)
    log.title = log.title or PurePath(file).stem
    return log


def _reader_for(first: Loose) -> Callable[[list[Loose]], Log] | None:
    if first.has("mes", "chat_metadata", "user_name"):
        return _sillytavern
    if (first.has("messages") and first.has("type") and first.has("id")) or (
        first.has("chats") and first["chats"].has("list")
    ):
        return _telegram
    is_conversation = first.has("messages") and any(each.has("speaker") for each in first["messages"].items()[:1])
    return _ours if first.has("speaker") or is_conversation else None


def _records(file: str, content: bytes) -> Iterator[Loose]:
    """One to a line, or one in all, or a list of them."""
    text = decode(content, file=file, limit=MAX_BYTES)
    lines = [(number, line) for number, line in enumerate(text.split("\n"), 1) if line.strip()]
    if len(lines) > 1 and lines[0][1].lstrip().startswith("{") and lines[0][1].rstrip().endswith("}"):
        for number, line in lines:
            yield Loose(json_files.load(line, file=file, line=number), file, line=number)
    elif lines:
        whole = Loose(json_files.load(text, file=file), file)
        yield from whole.items() if isinstance(whole.value, list) else [whole]


def _sillytavern(records: list[Loose]) -> Log:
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
    log.chat = users[0] if log.is_private and users else next((f"chat/{line.id}" for line in log.lines), "")
    return log


def _telegram(records: list[Loose]) -> Log:
    chats = records[0]["chats"]["list"].items() if records[0].has("chats") else records
    if len(chats) != 1:
        raise records[0].error(f"holds {len(chats)} chats. Export one at a time, with Export chat history in its menu.")
    chat, kind = chats[0], chats[0]["type"].text()
    # Only a supergroup has the same message ids for everyone, her bot included.
    place = f"-100{chat['id'].text()}" if kind.endswith(("supergroup", "channel")) else f"export/{chat['id'].text()}"
    log = Log(phrase("Telegram export"), "telegram", place, chat["name"].text(), kind in _TELEGRAM_PRIVATE)
    for each in chat["messages"].items():
        pieces = (
            piece.value.get("text") if isinstance(piece.value, dict) else piece.value for piece in each["text"].items()
        )
        text = "".join(str(piece or "") for piece in pieces).strip() or each["sticker_emoji"].text()
        if each["type"].text() == "service" or not text:
            log.skipped[phrase("notices, and media with no text")] += 1
            continue
        sender = re.sub(r"^channel", "-100", each.get("from_id", "from").text().removeprefix("user"))
        log.add(each["id"].text(), sender or "?", each["from"].text(), time_of(each.get("date_unixtime", "date")), text)
    log.hers = {chat["id"].text()} if kind == "bot_chat" else set()
    return log


def _ours(records: list[Loose]) -> Log:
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
    log.chat = PurePath(records[0].file).stem
    return log
