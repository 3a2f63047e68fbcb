"""The world state: everything that one turn sees, as immutable plain values. Prompt templates read these."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from datetime import datetime
from typing import Any


@dataclass(frozen=True)
class Character:
    name: str
    aliases: tuple[str, ...]
    language: str
    soul: str
    lore: str
    manner: dict[str, Any]
    greeting: str = ""
    dialogues: tuple[str, ...] = ()
    calls_them: str = ""  # what her files call whoever she talks to, if they do
    last_word: str = ""  # a card's post-history instructions


@dataclass(frozen=True)
class Place:
    key: str
    kind: str
    name: str
    topic: str
    why_closed: str = ""  # why she cannot write there just now
    note: str = ""  # the operator's
    reply_length: int = 0  # in characters
    leaders: tuple[tuple[str, str], ...] = ()  # each one's name, and owner or admin
    can_mention: bool = False
    nicknames: tuple[str, ...] = ()
    unanswered: int = 0  # how often she has written first since they last wrote


@dataclass(frozen=True)
class ShownMessage:
    id: str
    time: datetime
    speaker: str
    speaker_id: str
    text: str
    is_hers: bool = False
    is_bot: bool = False
    quotes: str = ""  # the start of the message that it answers
    was_lost: bool = False  # hers, and the platform could not deliver it
    media: tuple[tuple[str, str], ...] = ()  # the kind of each, and its name or transcript
    has_namesake: bool = False  # so only the id tells who it is
    act: str = ""  # poke, react, join, leave, mute, unmute or withdraw, if it is not speech
    whom: str = ""  # the name of whom that was done to, unless it is she
    is_at_her: bool = False  # it mentions her, was done to her, or reacts to her message
    is_edited: bool = False


@dataclass(frozen=True)
class Picture:
    said: ShownMessage | None  # None: a tool returned it
    content: bytes | None  # None: it could not be fetched
    is_described: bool = False
    attachment_id: int | None = None


@dataclass(frozen=True)
class ShownCall:
    tool: str
    arguments: str
    result: str


@dataclass(frozen=True)
class Acquaintance:
    name: str
    id: str
    feeling: str
    closeness: int
    notes: tuple[str, ...]
    has_namesake: bool = False

    @property
    def standing(self) -> tuple[int, str, tuple[str, ...]]:
        return -self.closeness, self.feeling, self.notes

    @property
    def is_known(self) -> bool:
        return any(self.standing)


@dataclass(frozen=True)
class Recollection:
    kind: str  # a layer of memory, or "message"
    text: str
    when: str = ""
    who: str = ""  # who said it, or whom it concerns
    where: str = ""  # empty for her own files
    is_hers: bool = False
    until: str = ""  # for a fact that is no longer true
    is_from_here: bool = False
    told_by: str = ""  # for hearsay
    aspect: str = ""  # in a profile


@dataclass(frozen=True)
class Intention:
    id: int
    kind: str  # timer, activity, reach_out or goal
    text: str
    when: str = ""
    repeat: str = ""


@dataclass(frozen=True)
class Contact:
    name: str
    id: str
    last_talk: str  # when they last wrote
    closeness: int
    unanswered: int = 0
    notes_due: bool = False  # within a day, in their chat
    wants_peace: bool = False


@dataclass(frozen=True)
class Stretch:
    """Of her day."""

    start: datetime
    end: datetime
    text: str  # empty if it is not for this audience
    state: str  # free, busy, read or sleep
    when: str  # past, now or later


@dataclass(frozen=True)
class OwnTime:
    """What she is shown in her morning and her evening."""

    holidays: tuple[tuple[str, str], ...] = ()  # the day and the name of each in the week to come
    routine: str = ""
    diary: tuple[Recollection, ...] = ()
    interests: tuple[str, ...] = ()
    read_lately: tuple[str, ...] = ()
    can_read: bool = False
    chats_today: int = 0


@dataclass(frozen=True)
class Stirring:
    """A strong feeling that has not faded yet."""

    ago: str
    speaker: str = ""  # these are empty if its cause is not for this audience
    words: str = ""


@dataclass(frozen=True)
class Cue:
    """A stimulus as she is told of it."""

    kind: str
    said: ShownMessage | None = None
    text: str = ""
    data: Any = None
    did: ShownCall | None = None  # for a confirmation: the held call, with its result if it ran
    minutes_late: int = 0  # as when she was asleep
    noted_on: str = ""  # for a follow-up
    delay: str = ""  # how long it has waited, if a turn has failed on it
    wording: str = ""  # from a plugin, for a kind of its own
    why: str = ""  # a message woke her: private, mention, quote, name, guess or act
    chance: int = 100  # in percent, that it is meant for her


@dataclass(frozen=True)
class PluginSection:
    """A plugin's section, rendered."""

    name: str
    message: str
    text: str
    tokens: int
    for_tool: str = ""


@dataclass(frozen=True)
class World:
    character: Character
    now: datetime
    cues: tuple[Cue, ...]
    her_now: datetime | None = None  # if her own clock differs from the chat's
    place: Place | None = None
    history: tuple[ShownMessage | ShownCall, ...] = ()
    people: tuple[Acquaintance, ...] = ()
    summary: tuple[Recollection, ...] = ()  # this channel's, if it has one
    lorebook: tuple[str, ...] = ()
    late_lore: tuple[str, ...] = ()  # what its author put near the end of the chat
    last_word: tuple[str, ...] = ()  # and what they put after it
    deep: tuple[Recollection, ...] = ()
    memories: tuple[Recollection, ...] = ()
    habits: tuple[Recollection, ...] = ()
    elsewhere: tuple[Recollection, ...] = ()
    plans: tuple[Intention, ...] = ()
    contacts: tuple[Contact, ...] = ()  # only in a turn with no channel
    pictures: tuple[Picture, ...] = ()  # those of the last few messages
    asker: str = ""  # the name of whoever she is answering
    mood: str = ""
    tone: str = ""  # how it shows in her writing: low, tense or bright
    stirring: Stirring | None = None
    day: tuple[Stretch, ...] = ()
    own_time: OwnTime | None = None
    profiles: tuple[Recollection, ...] = ()
    slang: tuple[Recollection, ...] = ()
    style: tuple[Recollection, ...] = ()
    is_asleep: bool = False
    unsent: str = ""  # what she had written when the talk moved on
    extras: Mapping[str, Any] = field(default_factory=dict)  # from plugins
    added: tuple[PluginSection, ...] = ()
    memory_tokens: int = 2970
    deep_tokens: int = 600
