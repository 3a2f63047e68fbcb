"""QQ: the text file of its own message manager, and the JSON of QQ Chat Exporter."""

import re

from athena.core.phrases import phrase
from personas.formats.json_files import Loose
from personas.formats.logs.dates import STAMP, times_of
from personas.formats.logs.log import Log, time_of
from personas.formats.logs.text_blocks import blocks_of

_CHAT = re.compile(r"^[ \t]*消息对象[:：](.*)$", re.M)
_HEAD = re.compile(rf"^[ \t]*(?=\d{{4}})({STAMP})[ \t]+(.*)$", re.M)
_RULING = re.compile(r"^[ \t]*(={64}|消息分组[:：].*)[ \t]*$", re.M)
_NUMBERED = re.compile(r"(?:【[^】]*】)?(.*)(?:\((\d{5,})\)|<([^<>]+@[^<>]+)>)")
_MEDIA = re.compile(r"(\[(图片|表情|语音|视频)(: ?[^\]]*)?\]\s*)*")
_SYSTEM = ("10000", "1000000")


def is_start(first: Loose) -> bool:
    return first.has("chatInfo") and first.has("messages")


def read(records: list[Loose]) -> list[Log]:
    return list(map(_exported, records))


def _exported(root: Loose) -> Log:
    about = root["chatInfo"]
    is_private = {"private": True, "group": False}.get(about["type"].text())
    log = Log(phrase("QQ export"), "qq", title=about["name"].text(), is_private=is_private)
    for each in root["messages"].items():
        sender, text = each["sender"], each["content"]["text"].text()
        is_unsaid = each.get("system", "isSystemMessage").flag() or each.get("recalled", "isRecalled").flag()
        if is_unsaid or _MEDIA.fullmatch(text):
            log.skip()
        else:
            speaker = sender.get("uin", "uid").text() or "?"
            log.add(
                each.get("id", "messageId").text(), speaker, sender["name"].text(), time_of(each["timestamp"]), text
            )
    return log


def is_text(text: str) -> bool:
    return bool(_CHAT.search(text[:2000]))


def read_text(file: str, text: str, dates: str) -> list[Log]:
    logs = []
    for first_line, title, talk in blocks_of(text, _CHAT):
        log = Log(phrase("QQ export"), "qq", title=title[1].strip())
        blocks = blocks_of(_RULING.sub("", talk), _HEAD, first_line + 1)
        times = times_of(file, [(line, head[1]) for line, head, _ in blocks], dates)
        for (_, head, words), time in zip(blocks, times, strict=True):
            # A private chat gives names alone, and a name must not pass for somebody's number.
            numbered = _NUMBERED.fullmatch(name := head[2].strip())
            speaker, name = (numbered[2] or numbered[3], numbered[1]) if numbered else (f"name/{name}", name)
            if speaker in _SYSTEM or _MEDIA.fullmatch(words):
                log.skip()
            else:
                log.add("", speaker, name, time, words)
        logs.append(log)
    return logs
