"""Histories as CSV. The header says which program wrote one."""

import csv
import io
from collections.abc import Iterator
from dataclasses import dataclass

from athena.core.phrases import phrase
from personas.errors import InvalidFile
from personas.formats.json_files import Loose, plain_key
from personas.formats.logs.dates import times_of
from personas.formats.logs.log import Log

LINES_ABOVE_HEADER = 10
Names = tuple[str, ...]


@dataclass(frozen=True)
class Layout:
    """The columns that may hold each thing, the best first. Ids are left out, as most only number the rows."""

    format: str
    platform: str
    time: Names
    speaker: Names
    text: Names
    name: Names = ("name",)
    chat: Names = ("chat",)
    kind: str = ""
    spoken_kinds: tuple[str | int, ...] = ()

    def fits(self, header: Loose) -> bool:
        needed = (self.time, self.speaker, self.text, *[(self.kind,)] * bool(self.kind))
        return all(header.has(*names) for names in needed)

    def is_speech(self, row: Loose) -> bool:
        if not self.kind:
            return True
        kind = row[self.kind]
        return (kind.number(0) if isinstance(self.spoken_kinds[0], int) else kind.text().lower()) in self.spoken_kinds


_WECHAT = phrase("WeChat export")
_LAYOUTS = (
    Layout(phrase("Discord export"), "discord", ("Date",), ("AuthorID",), ("Content",), name=("Author",)),
    Layout(  # WeChatMsg
        _WECHAT,
        "wechat",
        ("CreateTime",),
        ("Sender", "IsSender"),
        ("StrContent",),
        name=("Remark", "NickName"),
        chat=("TalkerId",),
        kind="Type",
        spoken_kinds=(1,),
    ),
    Layout(  # PyWxDump and WeFlow
        _WECHAT,
        "wechat",
        ("CreateTime",),
        ("talker",),
        ("msg",),
        chat=("room_name",),
        kind="type_name",
        spoken_kinds=("文本", "引用回复", "text"),
    ),
    Layout(
        phrase("CSV table"),
        "history",
        ("timestamp", "datetime", "time", "date", "时间", "发送时间", "日期"),
        ("speaker", "sender", "author", "from", "user", "name", "发送人", "发送者", "昵称"),
        ("text", "message", "content", "内容", "消息", "消息内容"),
        name=("name", "昵称"),
        chat=("chat", "channel", "conversation"),
    ),
)


def read(file: str, text: str, dates: str) -> list[Log] | None:
    """None if it has no header that we know."""
    *top, _ = (text + "\n").split("\n", LINES_ABOVE_HEADER + 1)
    for above, line in enumerate(top):
        for delimiter in ",;\t|":
            header = Loose(dict.fromkeys(next(csv.reader([line[:2000]], delimiter=delimiter), [])), file)
            if layout := next((each for each in _LAYOUTS if each.fits(header)), None):
                return _logs(file, layout, list(_rows(file, text, above, delimiter)), dates)
    return None


def _rows(file: str, text: str, above: int, delimiter: str) -> Iterator[Loose]:
    reader = csv.reader(io.StringIO(text.split("\n", above)[-1]), delimiter=delimiter, strict=True)
    line = above + 1
    try:
        header = list(map(plain_key, next(reader)))
        if twice := next((name for name in header if name and header.count(name) > 1), ""):
            raise InvalidFile(phrase("has two columns called {!r}.", twice), file=file, line=line)
        line += 1
        for cells in reader:
            if any(map(str.strip, cells[len(header) :])):
                cause = phrase("has more cells than the header. Put text that holds {!r} in quotes.", delimiter)
                raise InvalidFile(cause, file=file, line=line)
            if any(map(str.strip, cells)) and list(map(plain_key, cells)) != header:
                yield Loose(dict(zip(header, map(str.strip, cells), strict=False)), file, line=line)
            line = above + reader.line_num + 1
    except csv.Error as error:
        raise InvalidFile(phrase("not valid CSV: {}.", error), file=file, line=line) from None


def _logs(file: str, layout: Layout, rows: list[Loose], dates: str) -> list[Log]:
    logs = dict[str, Log]()
    times = times_of(file, [(row.line or 0, _written_time(row, layout)) for row in rows], dates)
    for row, time in zip(rows, times, strict=True):
        title, text, speaker = (row.get(*names).text() for names in (layout.chat, layout.text, layout.speaker))
        log = logs.setdefault(title, Log(layout.format, layout.platform, title=title))
        if not text or not layout.is_speech(row):
            log.skip()
        elif not speaker:
            raise row.error(phrase("has a message with no speaker."))
        else:
            log.add("", speaker, row.get(*layout.name).text(), time, text)
            log.hers |= {speaker} if row["from_persona"].flag() else set()
    return list(logs.values())


def _written_time(row: Loose, layout: Layout) -> str:
    """The day and the hour may each have a column."""
    day, clock = row.get("date", "日期").text(), row.get("time", "时间").text()
    return f"{day} {clock}" if day and ":" in clock[:5] else row.get(*layout.time).text()
