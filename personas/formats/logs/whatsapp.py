"""The text file of WhatsApp's Export chat, from Android or iOS."""

import re

from athena.core.phrases import phrase
from personas.formats.logs.dates import STAMP, times_of
from personas.formats.logs.log import Log
from personas.formats.logs.text_blocks import blocks_of

_MARK = "\u200e"  # iOS puts it before all that the app itself wrote
_HEAD = re.compile(rf"^[ \t{_MARK}\u200f]*(?:\[({STAMP})\]|({STAMP})\s[-–])\s", re.M)
_SAID = re.compile(r"([^\n]{1,100}?)(?::\s|：|:$)(.*)", re.S)
_NO_TEXT = re.compile(
    r"<[^<>\n]*(omitted|omitid[oa]|omis|ausgeschlossen|省略|忽略|略去)[^<>\n]*>|null"
    r"|(This message was|You) deleted( this message)?\.?"
)
_TRAILER = re.compile(rf"\s*({_MARK}<[^<>\n]+>|<This message was edited>)$")
_AROUND_NAMES = " ~\u202f\u00a0\u200e\u200f\u202a\u202c"


def is_text(text: str) -> bool:
    return bool(_HEAD.search(text[:2000]))


def read_text(file: str, text: str, dates: str) -> list[Log]:
    log, blocks = Log(phrase("WhatsApp export"), "whatsapp"), blocks_of(text, _HEAD)
    times = times_of(file, [(line, head[1] or head[2]) for line, head, _ in blocks], dates)
    for (_, _, body), time in zip(blocks, times, strict=True):
        said = _SAID.fullmatch(body)
        # A notice has no speaker, but may quote a group's name that has a colon in it.
        if not said or len(re.findall('["“”]', said[1])) % 2 or said[2].startswith(_MARK):
            log.skip()
        elif (words := _TRAILER.sub("", said[2]).strip()) and not _NO_TEXT.fullmatch(words):
            name = said[1].strip(_AROUND_NAMES) or "?"
            log.add("", name, name, time, words)
        else:
            log.skip()
    return [log]
