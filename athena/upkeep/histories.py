"""From a chat history file to past messages: which channel they go to, and who each speaker is."""

from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import asdict, dataclass, field, replace
from datetime import tzinfo
from typing import Any
from uuid import UUID, uuid4

from athena.core.phrases import phrase
from athena.upkeep import history_matching, operation_kinds, operations
from athena.upkeep.history_matching import when
from athena.upkeep.models import Operation
from channels_app import chats
from channels_app.history import Past
from channels_app.keys import MAX_ID, MAX_NAME, MAX_TEXT, Key, parse_key
from channels_app.models import Channel
from memory import imports
from personas.config import options_for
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
class ChatPlan:
    log: Log
    channel: Key
    kind: str
    speakers: list[LogSpeaker]
    zone: tzinfo  # of times that name none

    def preview(self) -> dict[str, Any]:
        times = [when(line, self.zone) for line in self.log.lines]
        what = {"format": self.log.format, "title": self.log.title}
        where = {"channel": str(self.channel), "kind": self.kind, "messages": len(times)}
        span = {"first": min(times).isoformat(), "last": max(times).isoformat(), "skipped": dict(self.log.skipped)}
        return what | where | span | {"speakers": list(map(asdict, self.speakers))}

    def past(self) -> list[Past]:
        become = {each.id: each.becomes for each in self.speakers}
        return [
            Past(
                line.id,
                line.name[:MAX_NAME],
                when(line, self.zone),
                line.text,
                (whom := become[line.speaker]) == HER,
                "" if whom == HER else whom,
            )
            for line in self.log.lines
        ]


@dataclass(frozen=True)
class ImportPlan:
    chats: list[ChatPlan]
    id: UUID = field(default_factory=uuid4)

    def preview(self) -> dict[str, Any]:
        shown = [chat.preview() for chat in self.chats]
        if len(shown) == 1:
            return shown[0]
        return {
            "format": shown[0]["format"],
            "messages": sum(each["messages"] for each in shown),
            "first": min(each["first"] for each in shown),
            "last": max(each["last"] for each in shown),
            "skipped": dict(sum((chat.log.skipped for chat in self.chats), Counter[str]())),
            "speakers": list(map(asdict, self.speakers())),
            "chats": shown,
        }

    def speakers(self) -> list[LogSpeaker]:
        """Of all its chats, the most talkative first."""
        found, counts = dict[str, LogSpeaker](), Counter[str]()
        for each in (speaker for chat in self.chats for speaker in chat.speakers):
            found.setdefault(each.id, each)
            counts[each.id] += each.messages
        return [replace(found[id], messages=count) for id, count in counts.most_common()]

    def past(self) -> list[imports.PastChat]:
        return [imports.PastChat(chat.channel, chat.kind, chat.past()) for chat in self.chats]


def plan(
    persona: Persona,
    logs: Sequence[Log],
    *,
    chat: str = "",
    channel: str = "",
    kind: str = "",
    speakers: Mapping[str, str] | None = None,
) -> ImportPlan:
    """`chat` picks one of several by its title or channel. `speakers` says, by a speaker's id or name, who they are."""
    if kind not in ("", *Channel.Kind):
        raise Invalid("Must be group or private.", field="kind")
    zone = chats.zone_of(None, options_for(persona.pk))
    placed = [(log, history_matching.chat_for(persona, log, zone)) for log in logs]
    if chat and len(placed := [(log, key) for log, key in placed if chat in (log.title, str(key))]) != 1:
        cause = phrase("{} chats are called {!r}. Give one of the channels in the preview.", len(placed), chat)
        raise Invalid(cause, field="chat")
    if len(placed) > 1 and (channel or kind):
        cause = phrase("The file holds {} chats. Pick one before you choose a channel or a kind.", len(placed))
        raise Invalid(cause, field="chat")
    given = _by_id(speakers or {}, {line.speaker: line.name for log, _ in placed for line in log.lines})
    planned = dict[Key, ChatPlan]()
    for number, (log, usual) in enumerate(placed):
        key = parse_key(channel or str(usual), field="channel")
        if key in planned:  # two chats of one file that open alike
            key = Key(key.platform, f"{key.id}-{number}")
        planned[key] = _plan_chat(persona, log, key, kind, given, zone)
    return ImportPlan(list(planned.values()))


def _by_id(speakers: Mapping[str, str], called: Mapping[str, str]) -> dict[str, str]:
    found = {}
    for written, whom in speakers.items():
        meant = [written] if written in called else [id for id, name in called.items() if name == written]
        if len(meant) != 1:
            raise Invalid(
                f"{len(meant)} speakers are called {written!r}. Give one of the ids in the preview.", field="speakers"
            )
        found[meant[0]] = whom
    return found


def _plan_chat(persona: Persona, log: Log, key: Key, kind: str, given: Mapping[str, str], zone: tzinfo) -> ChatPlan:
    for line in log.lines:
        if len(line.id) > MAX_ID or len(line.text) > MAX_TEXT:
            raise Invalid(
                f"The message {line.id[:40]!r} is over the limit of {MAX_ID} characters of id or {MAX_TEXT:,} of text."
            )
    counts, called = Counter(line.speaker for line in log.lines), {line.speaker: line.name for line in log.lines}
    hers = log.hers or {id for id, name in called.items() if name.casefold() in map(str.casefold, persona.names)}
    become = {id: HER if id in hers else f"{key.platform}:{id}" for id in counts}
    if known := chats.find_channel(persona, key):
        log = history_matching.with_free_ids(persona, known, log, zone)
        become |= {id: str(whom or HER) for id, whom in history_matching.speakers_in(known, log).items()}
    become |= given
    found = [LogSpeaker(id, called[id], count, _checked(become[id])) for id, count in counts.most_common()]
    is_private = len({each.becomes for each in found} - {HER}) <= 1 if log.is_private is None else log.is_private
    if known and log.is_private is None and known.kind == Channel.Kind.GROUP:
        is_private = False  # it stays a group, however few speak in this file
    return ChatPlan(log, key, kind or (Channel.Kind.PRIVATE if is_private else Channel.Kind.GROUP), found, zone)


def start(persona: Persona, planned: ImportPlan) -> Operation:
    posted = []
    for chat in planned.past():
        chats.check_kind(chats.find_channel(persona, chat.key), chat.kind)
        messages = [vars(each) | {"time": each.time.isoformat()} for each in chat.past]
        posted.append({"channel": str(chat.key), "kind": chat.kind, "messages": messages})
    return operations.start(persona, operation_kinds.HISTORY, {"import": str(planned.id), "chats": posted})


def start_undo(persona: Persona, target: str) -> Operation:
    imports.check_target(persona, target)
    return operations.start(persona, operation_kinds.UNDO_IMPORT, {"target": target})


def _checked(whom: str) -> str:
    return HER if whom.lower() == HER else str(parse_key(whom, field="speakers"))
