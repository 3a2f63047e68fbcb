"""From a chat history file to past messages: which channel they go to, and who each speaker is."""

from collections import Counter
from collections.abc import Mapping
from dataclasses import asdict, dataclass
from typing import Any

from athena.upkeep import operation_kinds, operations
from athena.upkeep.models import Operation
from channels_app import chats
from channels_app.history import Past
from channels_app.keys import MAX_ID, MAX_NAME, MAX_TEXT, Key, parse_key
from channels_app.models import Channel
from personas.errors import Invalid
from personas.formats.logs.log import Log
from personas.models import Persona

HER = "her"


@dataclass(frozen=True)
class LogSpeaker:
    id: str
    name: str
    messages: int
    becomes: str  # "her", or a person's platform:id


@dataclass(frozen=True)
class ImportPlan:
    log: Log
    channel: Key
    kind: str
    speakers: list[LogSpeaker]

    def preview(self) -> dict[str, Any]:
        times = [line.time for line in self.log.lines]
        where = {"format": self.log.format, "channel": str(self.channel), "kind": self.kind, "messages": len(times)}
        span = {"first": min(times).isoformat(), "last": max(times).isoformat(), "skipped": dict(self.log.skipped)}
        return where | span | {"speakers": list(map(asdict, self.speakers))}

    def past(self) -> list[Past]:
        become = {each.id: each.becomes for each in self.speakers}
        return [
            Past(
                line.id,
                line.name[:MAX_NAME],
                line.time,
                line.text,
                (whom := become[line.speaker]) == HER,
                "" if whom == HER else whom,
            )
            for line in self.log.lines
        ]


def plan(
    log: Log, names: list[str], *, channel: str = "", kind: str = "", speakers: Mapping[str, str] | None = None
) -> ImportPlan:
    """`names` are hers. `speakers` says, by a speaker's id or name, who they are."""
    key = parse_key(channel or f"{log.platform}:{log.chat}", field="channel")
    counts, called = Counter(line.speaker for line in log.lines), {line.speaker: line.name for line in log.lines}
    for line in log.lines:
        if len(line.id) > MAX_ID or len(line.text) > MAX_TEXT:
            raise Invalid(
                f"The message {line.id[:40]!r} is over the limit of {MAX_ID} characters of id or {MAX_TEXT:,} of text."
            )
    hers = log.hers or {id for id, name in called.items() if name.casefold() in map(str.casefold, names)}
    become = {id: HER if id in hers else f"{key.platform}:{id}" for id in counts}
    for written, whom in (speakers or {}).items():
        meant = [written] if written in counts else [id for id, name in called.items() if name == written]
        if len(meant) != 1:
            raise Invalid(
                f"{len(meant)} speakers are called {written!r}. Give one of the ids in the preview.", field="speakers"
            )
        become[meant[0]] = whom
    found = [LogSpeaker(id, called[id], count, _checked(become[id])) for id, count in counts.most_common()]
    is_private = len({each.becomes for each in found} - {HER}) <= 1 if log.is_private is None else log.is_private
    if kind not in ("", *Channel.Kind):
        raise Invalid("Must be group or private.", field="kind")
    return ImportPlan(log, key, kind or (Channel.Kind.PRIVATE if is_private else Channel.Kind.GROUP), found)


def start(persona: Persona, planned: ImportPlan) -> Operation:
    chats.check_kind(chats.find_channel(persona, planned.channel), planned.kind)
    messages = [vars(each) | {"time": each.time.isoformat()} for each in planned.past()]
    return operations.start(
        persona, operation_kinds.HISTORY, {"channel": str(planned.channel), "kind": planned.kind, "messages": messages}
    )


def _checked(whom: str) -> str:
    return HER if whom.lower() == HER else str(parse_key(whom, field="speakers"))
