"""Which of her chats a history file continues. A file's name says nothing, so this goes by its messages."""

from dataclasses import dataclass, replace
from datetime import UTC, datetime, tzinfo

from channels_app import chats, tombstones
from channels_app.keys import Key
from channels_app.models import Channel, Message
from personas.formats.logs.log import Log, LoggedMessage, digest
from personas.models import Persona

SAMPLED = 500
SHARED_FOR_EACH_APART = 10  # a later export lacks what was deleted, and has what was edited


@dataclass(frozen=True)
class Overlap:
    shared: int = 0
    is_other_chat: bool = False


def chat_for(persona: Persona, log: Log, zone: tzinfo) -> Key:
    if log.chat:
        return Key(log.platform, log.chat)
    first, last = log.lines[0], log.lines[-1]
    own = Key(log.platform, f"export/{_digest(first)}")
    # Two chats can open alike, as with one greeting sent to two friends.
    twin, former = Key(log.platform, f"{own.id}-{_digest(last)}"), Key(log.platform, log.former_chat)
    overlaps = {key: _overlap(persona, key, log, zone) for key in dict.fromkeys([*_holders(persona, log), own, former])}
    for key, overlap in overlaps.items():
        if overlap.shared and not overlap.is_other_chat:
            return key
    # What she was told to forget is barred only in the chat where it was.
    free = [key for key in (twin, own, former) if not overlaps.get(key, Overlap()).is_other_chat]
    forgotten = (key for key in free if tombstones.laid(persona.pk, [tombstones.of_message(key, first.id)]))
    return next(forgotten, own if own in free else twin)


def with_free_ids(persona: Persona, channel: Channel, log: Log, zone: tzinfo) -> Log:
    """For a file that is sent into a chat where another file has used its ids."""
    if log.chat or not _overlap(persona, channel.key, log, zone).is_other_chat:
        return log
    stored = {id: (time, text) for id, time, text in channel.messages.values_list("external_id", "time", "text")}

    def freed(line: LoggedMessage) -> LoggedMessage:
        other_id = f"{line.id[:200]}/{_digest(line)}"
        is_taken = line.id in stored and not (_is_at(line, stored[line.id][0]) and line.text == stored[line.id][1])
        return replace(line, id=other_id) if is_taken or other_id in stored else line

    return replace(log, lines=list(map(freed, log.lines)))


def speakers_in(channel: Channel, log: Log) -> dict[str, Key | None]:
    """Who an earlier import took each speaker for. None is herself."""
    speaker_of = {line.id: line.speaker for line in log.lines}
    rows = channel.messages.filter(position=None).order_by("pk")
    return {
        speaker_of[id]: Key(platform, sender) if platform else None
        for id, platform, sender in rows.values_list(
            "external_id", "sender__platform", "sender__external_id"
        ).iterator()
        if id in speaker_of
    }


def when(line: LoggedMessage, zone: tzinfo) -> datetime:
    return line.time.replace(tzinfo=line.time.tzinfo or zone).astimezone(UTC)


def _digest(line: LoggedMessage) -> str:
    return digest(line.speaker, line.time, line.text)[:12]


def _is_at(line: LoggedMessage, time: datetime) -> bool:
    """A local time is part of its message's id, and her zone may have changed since it was stored."""
    return line.time.tzinfo is None or line.time == time


def _holders(persona: Persona, log: Log) -> list[Key]:
    sample = [*log.lines[:SAMPLED], *log.lines[:: len(log.lines) // SAMPLED + 1], *log.lines[-SAMPLED:]]
    texts = {line.id: line.text for line in sample}
    found = Message.objects.filter(channel__persona=persona, position=None, external_id__in=texts).order_by("pk")
    rows = found.values_list("channel__platform", "channel__external_id", "external_id", "text")
    return [Key(platform, chat) for platform, chat, id, text in rows.iterator() if texts[id] == text]


def _overlap(persona: Persona, key: Key, log: Log, zone: tzinfo) -> Overlap:
    channel = chats.find_channel(persona, key)
    rows = channel.messages.filter(position=None) if channel else Message.objects.none()
    if not (stored := list(rows.values_list("external_id", "time", "text", "sender_name"))):
        return Overlap()
    lines, times = {line.id: line for line in log.lines}, {line.id: when(line, zone) for line in log.lines}
    if any(id in lines and not _is_at(lines[id], time) for id, time, _, _ in stored):
        return Overlap(is_other_chat=True)
    shared = {id for id, _, text, _ in stored if id in lines and lines[id].text == text}
    start, end = min(times.values()), max(times.values())
    apart = sum(id not in shared and (id in lines or start <= time <= end) for id, time, _, _ in stored)
    # So is a message from a stranger, in a time that the chat covers.
    names, start, end = {row[3] for row in stored}, min(row[1] for row in stored), max(row[1] for row in stored)
    strange = {
        tombstones.of_message(key, id)
        for id, line in lines.items()
        if line.name not in names and start <= times[id] < end
    }
    apart += len(strange) - len(tombstones.laid(persona.pk, strange))
    return Overlap(len(shared), len(shared) < len(lines) and apart * SHARED_FOR_EACH_APART > len(shared))
