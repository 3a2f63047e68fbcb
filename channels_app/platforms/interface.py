"""All that an adapter is: it turns a platform's events into these, and an Outgoing into the platform's calls."""

import asyncio
import re
from collections.abc import Awaitable, Callable, Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Any, NamedTuple, Protocol, TypeVar

from athena.core.phrases import phrase

if TYPE_CHECKING:
    import aiohttp  # slow to load, and most processes never need it

    from channels_app.models import Connection

Raw = TypeVar("Raw")


@dataclass(frozen=True)
class Media:
    kind: str  # image, sticker, voice, video, file, card, forward, location, contact or poll
    note: str = ""  # what a member reads of it: a sticker's meaning, a file's name, a card's title, a log's lines
    fetch: Callable[[], Awaitable[bytes]] | None = None  # called only for a message that she hears
    transcript: str = ""  # if the platform has made one


@dataclass(frozen=True, kw_only=True)
class Said:
    chat: str
    is_private: bool
    id: str
    sender_id: str
    text: str
    sender_name: str = ""
    sender_is_bot: bool = False
    chat_name: str | None = None
    time: float | None = None  # seconds since 1970
    sender_rank: str | None = None  # in this group: owner, admin or member. None if the platform does not say
    mentions_her: bool = False
    mentions: Mapping[str, str] = field(default_factory=dict)  # the others whom it mentions: names, by id
    quotes: str | None = None  # a message's id
    quoted_text: str = ""  # where the platform gives no usable id
    quoted: "Said | None" = None  # the quoted message itself, in case she never heard it
    is_hers: bool = False  # only for one that is `quoted`
    media: Sequence[Media] = ()
    context: Mapping[str, Any] = field(default_factory=dict)  # comes back with each reply
    # Asks the platform for what the event left out, such as a name. Called only for a message that she hears.
    # If it fails or is slow, the message is stored as it is.
    complete: "Callable[[], Awaitable[Said]] | None" = None
    # Set for something that a member did rather than said. Its `id` must be the same if the event comes twice.
    #   poke, mute, unmute: done to her (`mentions_her`), to the one in `mentions`, or with neither, to everyone
    #   react: `text` is the emoji or its meaning, and `quotes` the message
    #   join, leave: of the sender. `Joined` and `Left` change membership with no line in the chat
    act: str = ""


@dataclass(frozen=True)
class Edited:
    chat: str
    id: str
    text: str


@dataclass(frozen=True)
class Recalled:
    chat: str
    id: str


@dataclass(frozen=True)
class Joined:
    chat: str
    person: str


@dataclass(frozen=True)
class Left:
    chat: str
    person: str
    is_prefix: bool = False  # of many chats, as when someone leaves a server


@dataclass(frozen=True)
class Roster:
    """Everyone who is in a group now. Whoever she knows there and is not among them has left."""

    chat: str
    people: Sequence[str]
    is_prefix: bool = False


@dataclass(frozen=True)
class Ranked:
    chat: str
    person: str
    rank: str  # owner, admin or member


@dataclass(frozen=True)
class Muted:
    """Whether the group lets her write, all its rules taken together."""

    chat: str
    until: float | None  # seconds since 1970, or infinity until further notice. None: she may write


@dataclass(frozen=True)
class Moved:
    """Its messages are numbered afresh from now on, perhaps under a new id."""

    chat: str
    to: str


Event = Said | Edited | Recalled | Joined | Left | Roster | Ranked | Muted | Moved


@dataclass(frozen=True)
class File:
    kind: str  # image, sticker, voice or video
    name: str
    media_type: str
    content: bytes


class Mention(NamedTuple):
    id: str
    name: str


@dataclass(frozen=True, kw_only=True)
class Outgoing:
    """Text or one file, within the platform's length; or an act."""

    id: str  # the same on every try
    chat: str
    is_private: bool
    text: str = ""
    file: File | None = None
    quotes: str | None = None
    context: Mapping[str, Any] = field(default_factory=dict)
    number: int = 1  # among the replies that this context has had
    mentions: Mapping[str, str] = field(default_factory=dict)  # names, by id. Each stands in the text as @name
    # react: with the emoji `text`, to the message `quotes`. poke: the one in `mentions`. withdraw: her message `quotes`
    act: str = ""

    def pieces(self) -> list[str | Mention]:
        """The text, cut at its mentions."""
        by_tag = {f"@{name}": Mention(person, name) for person, name in self.mentions.items()}
        tags = "|".join(map(re.escape, sorted(by_tag, key=len, reverse=True)))
        return [by_tag.get(each, each) for each in (re.split(f"({tags})", self.text) if tags else [self.text]) if each]


class PlatformError(Exception):
    """Its message is for the operator. Raised as itself, or as any other exception, the outcome is unknown."""


class Refused(PlatformError):
    """It was not sent, and trying again would not help."""


class SignInRefused(Refused):
    """The operator must change something first."""


class TryLater(PlatformError):
    """It was not sent."""

    def __init__(self, cause: str, seconds: float | None = None) -> None:
        super().__init__(cause)
        self.seconds = seconds


def no_such_reaction(wish: str) -> Refused:
    return Refused(phrase("The platform has no reaction like {}.", wish))


@contextmanager
def before_sending() -> Iterator[None]:
    """Around an upload or a sign-in: however that fails, the message itself has not gone."""
    try:
        yield
    except (Refused, TryLater):
        raise
    except Exception as error:
        raise TryLater(str(error) or type(error).__name__) from None


class Socket(Protocol):
    """A socket that a bridge has opened."""

    headers: Mapping[str, str]
    backlog: int  # events that the adapter has received and not yet stored
    is_closed: bool

    async def receive(self) -> str | bytes | None:
        """None once it has closed."""

    async def send(self, text: str) -> None: ...

    async def close(self) -> None: ...


class Link(Protocol):
    """An adapter's way to reach Athena."""

    connection: "Connection"
    settings: dict[str, Any]
    cursor: Mapping[str, Any]
    learned: dict[str, Any]  # by the adapter, for its next session
    session: "aiohttp.ClientSession"
    socket: Socket | None
    trusted: set[str]  # the private addresses, as host:port, that may be fetched
    is_online: asyncio.Event

    async def take(self, read: Callable[[Raw], Iterable[Event]], raw: Raw) -> None:
        """Returns once its events are committed. One that cannot be read is logged and passed over."""

    async def take_each(self, read: Callable[[Raw], Iterable[Event]], raws: Iterable[Raw]) -> None:
        """As `take`, and much faster for a backlog: each chat's plain messages are stored together."""

    async def hear(self, event: Event) -> None: ...

    async def advance(self, cursor: Mapping[str, Any]) -> None:
        """Call it after `take`. It is `link.cursor` from then on, on any machine."""

    async def online(self, account: str, note: str = "") -> None: ...

    async def reconnecting(self) -> None: ...

    async def signed_out(self, cause: str) -> None:
        """The line is up, and the platform has signed her account out. `online` ends it."""

    async def waiting(self, what_for: str, *, code_to_scan: str = "") -> None: ...

    async def lacks(self, reasons: Mapping[Any, str]) -> None:
        """Abilities that the platform has, and this account or bridge has not."""

    async def ask(self, question: str) -> str:
        """Wait for the operator to type in what a sign-in wants."""

    async def keep_secrets(self, **secrets: str) -> None:
        """Such as the token of a sign-in. They are among `settings` from then on."""

    async def chats(self) -> list[str]: ...

    async def groups(self) -> list[str]: ...

    async def latest_ids(self, chat: str, count: int) -> list[str]:
        """Of the messages that are stored for a chat, hers too."""

    async def has_message(self, chat: str, message_id: str) -> bool: ...

    async def members(self, prefix: str = "", person: str | None = None) -> dict[str, list[str]]:
        """Whom she takes to be in each group whose id starts so. With a person, only that one."""

    def mention(self, is_her: bool, name: str) -> str: ...

    async def download(self, url: str) -> bytes: ...

    def fetcher(self, url: str | None) -> Callable[[], Awaitable[bytes]] | None: ...

    def hide(self, secret: str) -> str:
        """Keep it out of errors and logs."""

    def explain(self, error: BaseException) -> str:
        """Its cause with no secret in it, fit for the operator and the log."""


class Adapter:
    def __init__(self, link: Link) -> None:
        self.link = link
        self._withdrawn: set[tuple[str, str | None]] = set()

    async def run(self) -> None:
        """Sign in, call `link.online`, and pass on events until the line drops. It is then run again."""
        raise NotImplementedError

    async def send(self, outgoing: Outgoing) -> str:
        """Return the platform's id for the message, if it gives one. Link previews are to be off."""
        raise NotImplementedError

    async def act(self, outgoing: Outgoing) -> None:
        """Only for the acts that its platform `offers`. It fails as `send` does."""
        raise NotImplementedError

    async def show_typing(self, chat: str, *, is_private: bool, context: Mapping[str, Any]) -> None:
        """For a few seconds, if its platform `offers` that. A failure is ignored."""

    @contextmanager
    def withdrawing(self, outgoing: Outgoing) -> Iterator[None]:
        """Around the call, since the platform may echo it before it answers."""
        self._withdrawn.add(key := (outgoing.chat, outgoing.quotes))
        try:
            yield
        except (Refused, TryLater):
            self._withdrawn.discard(key)
            raise

    def recalled(self, chat: str, id: str) -> list[Recalled]:
        """Nothing, if it is the echo of her own withdrawal."""
        is_echo = (chat, id) in self._withdrawn
        self._withdrawn.discard((chat, id))
        return [] if is_echo else [Recalled(chat, id)]


def without_mass_mentions(text: str) -> str:
    """A zero-width space, which no platform reads through."""
    return re.sub(r"@(?=everyone|here\b)|<(?=[@#!])", "\\g<0>\u200b", text)
