"""WeFlow's JSON of a WeChat chat. The exporters' CSV files are read with the other tables."""

from athena.core.phrases import phrase
from personas.formats.json_files import Loose
from personas.formats.logs.log import Log, time_of

_SPEECH = ("文本消息", "引用消息")


def is_start(first: Loose) -> bool:
    return first.has("session") and any(each.has("isSend") for each in first["messages"].items()[:1])


def read(records: list[Loose]) -> list[Log]:
    return list(map(_session, records))


def _session(root: Loose) -> Log:
    about = root["session"]
    is_private = {"私聊": True, "群聊": False}.get(about["type"].text())
    log = Log(
        phrase("WeChat export"), "wechat", title=about.get("displayName", "nickname").text(), is_private=is_private
    )
    for each in root["messages"].items():
        if each["type"].text() in _SPEECH and (text := each["content"].text()):
            speaker = each.get("senderUsername", "senderDisplayName").text() or "?"
            log.add("", speaker, each["senderDisplayName"].text(), time_of(each["createTime"]), text)
        else:
            log.skip()
    return log
