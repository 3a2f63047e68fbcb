"""Telegram Desktop's JSON, of one chat or of a whole account."""

import re

from athena.core.phrases import phrase
from personas.formats.json_files import Loose
from personas.formats.logs.log import Log, time_of

_PRIVATE = ("personal_chat", "bot_chat", "saved_messages")
_LISTS = ("chats", "left_chats")


def is_start(first: Loose) -> bool:
    is_chat = all(map(first.has, ("messages", "type", "id")))
    return is_chat or any(first.has(name) and first[name].has("list") for name in _LISTS)


def read(records: list[Loose]) -> list[Log]:
    account = records[0]
    chats = [chat for name in _LISTS for chat in account[name]["list"].items()] if account.has(*_LISTS) else records
    return list(map(_chat, chats))


def _chat(chat: Loose) -> Log:
    kind = chat["type"].text()
    # Only a supergroup has the same message ids for everyone, her bot included.
    place = f"-100{chat['id'].text()}" if kind.endswith(("supergroup", "channel")) else f"export/{chat['id'].text()}"
    log = Log(phrase("Telegram export"), "telegram", place, chat["name"].text(), kind in _PRIVATE)
    for each in chat["messages"].items():
        pieces = (
            piece.value.get("text") if isinstance(piece.value, dict) else piece.value for piece in each["text"].items()
        )
        text = "".join(str(piece or "") for piece in pieces).strip() or each["sticker_emoji"].text()
        if each["type"].text() == "service" or not text:
            log.skip()
            continue
        sender = re.sub(r"^channel", "-100", each.get("from_id", "from").text().removeprefix("user"))
        log.add(each["id"].text(), sender or "?", each["from"].text(), time_of(each.get("date_unixtime", "date")), text)
    log.hers = {chat["id"].text()} if kind == "bot_chat" else set()
    return log
