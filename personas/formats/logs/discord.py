"""DiscordChatExporter's JSON. Its CSV is read with the other tables."""

from athena.core.phrases import phrase
from personas.formats.json_files import Loose
from personas.formats.logs.log import Log, time_of

_SPEECH = ("Default", "Reply", "20", "23", "")  # the numbers are a bot's answers to commands


def is_start(first: Loose) -> bool:
    return all(map(first.has, ("guild", "channel", "messages")))


def read(records: list[Loose]) -> list[Log]:
    return list(map(_channel, records))


def _channel(root: Loose) -> Log:
    channel, kind = root["channel"], root["channel"]["type"].text()
    server = "dm" if kind.startswith("Direct") else root["guild"]["id"].text()
    place = f"{server}/{channel['id'].text()}"  # as her bot knows it
    log = Log(phrase("Discord export"), "discord", place, channel["name"].text(), kind == "DirectTextChat")
    for each in root["messages"].items():
        author, text = each["author"], each["content"].text()
        if text and each["type"].text() in _SPEECH:
            name = author.get("nickname", "name").text()
            log.add(each["id"].text(), author["id"].text() or "?", name, time_of(each["timestamp"]), text)
        else:
            log.skip()
    return log
