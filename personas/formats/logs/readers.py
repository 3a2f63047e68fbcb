"""Telling which program wrote a history, and handing it to that program's reader."""

from collections.abc import Iterator
from contextlib import suppress
from pathlib import PurePath

from athena.core.encoding import decode
from athena.core.phrases import phrase
from personas.errors import Invalid, InvalidFile
from personas.formats import json_files
from personas.formats.json_files import Loose
from personas.formats.logs import discord, ours, qq, sillytavern, tables, telegram, wechat, whatsapp
from personas.formats.logs.dates import ORDERS
from personas.formats.logs.log import Log

MAX_BYTES, MOST_MESSAGES = 200 << 20, 1_000_000
KNOWN = phrase(
    "SillyTavern's JSONL; Telegram Desktop's JSON; WhatsApp's .txt; DiscordChatExporter's JSON or CSV; QQ's .txt or "
    "QQ Chat Exporter's JSON; WeChat as CSV from WeChatMsg, PyWxDump or WeFlow, or as WeFlow's JSON; a CSV with the "
    "columns time, speaker and text; JSON lines with id, speaker, time and text"
)
_JSON = (sillytavern, telegram, discord, qq, wechat, ours)


def is_log(file: str, content: bytes) -> bool:
    """Of a file that is JSON."""
    with suppress(InvalidFile):
        first = next(_records(file, decode(content, file=file, limit=MAX_BYTES)), Loose(None, file))
        return any(each.is_start(first) for each in _JSON)
    return False


def is_text_log(file: str, content: bytes) -> bool:
    """Of a file that could also be a soul."""
    text = decode(content, file=file, limit=MAX_BYTES)
    return whatsapp.is_text(text) or qq.is_text(text)


def read(file: str, content: bytes, *, dates: str = "") -> list[Log]:
    """Its chats that have messages. `dates` is the order of day, month and year, if the file leaves that open."""
    if dates not in ("", *ORDERS):
        raise Invalid(phrase("Must be one of {}.", ", ".join(ORDERS)), field="dates")
    try:
        text = decode(content, file=file, limit=MAX_BYTES)
    except InvalidFile:
        if len(content) > MAX_BYTES:
            raise
        cause = phrase("is not a text file. Unpack it, or save it as UTF-8. Athena reads: {}.", KNOWN)
        raise InvalidFile(cause, file=file) from None
    logs = [log for log in _read(file, text, dates) if log.lines]
    if not 0 < (count := sum(len(log.lines) for log in logs)) <= MOST_MESSAGES:
        raise InvalidFile(f"has {count:,} messages; it must have 1 to {MOST_MESSAGES:,}.", file=file)
    for log in logs:
        log.title = log.title or PurePath(file).stem
    return logs


def _read(file: str, text: str, dates: str) -> list[Log]:
    if text[:1000].lstrip("[ \t\n").startswith(("{", "```", "//")):  # the JSON reader says what to remove
        records = list(_records(file, text))
        for reader in _JSON:
            if reader.is_start(records[0]):
                return list(reader.read(records))
    elif (logs := tables.read(file, text, dates)) is not None:
        return logs
    elif whatsapp.is_text(text):
        return whatsapp.read_text(file, text, dates)
    elif qq.is_text(text):
        return qq.read_text(file, text, dates)
    raise _unknown(file)


def _unknown(file: str) -> InvalidFile:
    return InvalidFile(phrase("is not a history that Athena reads. It reads: {}.", KNOWN), file=file)


def _records(file: str, text: str) -> Iterator[Loose]:
    """One to a line, or one in all, or a list of them."""
    lines = [(number, line) for number, line in enumerate(text.split("\n"), 1) if line.strip()]
    if len(lines) > 1 and lines[0][1].lstrip().startswith("{") and lines[0][1].rstrip().endswith("}"):
        for number, line in lines:
            yield Loose(json_files.load(line, file=file, line=number), file, line=number)
    elif lines:
        whole = Loose(json_files.load(text, file=file), file)
        yield from whole.items() if isinstance(whole.value, list) else [whole]
