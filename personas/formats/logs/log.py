import hashlib
import re
from collections import Counter
from contextlib import suppress
from dataclasses import dataclass, field
from datetime import UTC, datetime

from athena.core.phrases import phrase
from personas.formats.json_files import Loose

_SILLYTAVERN = re.compile(r"(\d{4})-(\d\d?)-(\d\d?) ?@(\d\d?)h ?(\d\d?)m ?(\d\d?)s(?: ?\d+ms)?")
_SPELT = (
    "%B %d, %Y %I:%M%p",
    "%B %d, %Y %I:%M %p",
    "%b %d, %Y %I:%M%p",
    "%Y/%m/%d %H:%M:%S",
    "%Y/%m/%d %H:%M",
    "%d %b %Y %H:%M",
    "%d %b %Y %H:%M:%S",
    "%d %B %Y %H:%M",
)


@dataclass(frozen=True)
class LoggedMessage:
    id: str
    speaker: str  # an id
    name: str
    time: datetime  # with no zone if it was read off a local clock
    text: str


@dataclass
class Log:
    format: str
    platform: str
    chat: str = ""  # its id on the platform. With none, the chat is known by its messages
    title: str = ""
    is_private: bool | None = None  # None: the number of speakers decides
    former_chat: str = ""  # the id that earlier releases gave a chat with none
    lines: list[LoggedMessage] = field(default_factory=list)
    hers: set[str] = field(default_factory=set)  # speakers that the file marks as the persona
    skipped: Counter[str] = field(default_factory=Counter)  # by what they were
    _seen: Counter[str] = field(default_factory=Counter)

    def skip(self) -> None:
        self.skipped[phrase("notices, and media with no text")] += 1

    def add(self, id: str, speaker: str, name: str, time: datetime, text: str) -> None:
        """With no id, one is made from the content, so that a longer export of the same chat adds only what is new."""
        if not id:
            id = digest(speaker, time, text)
            self._seen[id] += 1
            id += f"/{self._seen[id]}" * (self._seen[id] > 1)
        self.lines.append(LoggedMessage(id, speaker, name or speaker, time, text))


def digest(speaker: str, time: datetime, text: str) -> str:
    seconds = time.replace(tzinfo=time.tzinfo or UTC).timestamp()
    return hashlib.sha256(f"{speaker}\n{seconds}\n{text}".encode()).hexdigest()[:24]


def time_of(written: Loose) -> datetime:
    """With no zone it is UTC."""
    text, found = written.text(), None
    with suppress(ValueError, OverflowError, OSError):
        if parts := _SILLYTAVERN.fullmatch(text):
            found = datetime(*map(int, parts.groups()), tzinfo=UTC)  # type: ignore[arg-type, misc]
        elif re.fullmatch(r"\d{9,13}(\.\d+)?", text):
            found = datetime.fromtimestamp(float(text) / (1000 if float(text) > 1e11 else 1), UTC)
        else:
            found = datetime.fromisoformat(text)
    for layout in _SPELT if found is None else ():
        with suppress(ValueError):
            found = datetime.strptime(text, layout).replace(tzinfo=UTC)
    if found is None or not 1001 <= found.year <= 8999:
        raise written.error(f"must be a time such as 2024-09-28T13:05:09Z, not {text[:40]!r}.")
    return found.astimezone(UTC) if found.tzinfo else found.replace(tzinfo=UTC)
