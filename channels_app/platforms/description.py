"""What the rest of Athena knows of a platform without loading its adapter."""

import re
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from enum import StrEnum, auto
from typing import Any, NamedTuple

from athena.core.phrases import phrase


class Ability(StrEnum):
    GROUP = auto()
    PRIVATE = auto()
    PROACTIVE = auto()
    IMAGE = auto()
    VIDEO = auto()
    VOICE = auto()
    STICKER = auto()
    QUOTE = auto()
    MENTION = auto()
    REACT = auto()
    POKE = auto()
    WITHDRAW = auto()
    TYPING = auto()


ONLY_IF_OFFERED = frozenset({Ability.MENTION, Ability.REACT, Ability.POKE, Ability.WITHDRAW, Ability.TYPING})


@dataclass(frozen=True)
class Setting:
    name: str
    label: str
    default: str | int | bool = ""  # its type is the setting's type
    hint: str = ""
    is_required: bool = False
    is_secret: bool = False
    is_generated: bool = False  # by Athena, for the operator to give to the other end
    is_url: bool = False


class Rate(NamedTuple):
    messages: int
    seconds: float


@dataclass(frozen=True)
class Window:
    """She may answer so many times, for so long after someone's message."""

    minutes: int
    replies: int
    may_push: bool = False  # the account may also write outside it


@dataclass(frozen=True)
class IdForm:
    """The ways in which an operator may write an id, and how the adapter spells it."""

    pattern: str
    example: str
    spelling: str = r"\g<0>"

    def read(self, written: str) -> str | None:
        found = re.fullmatch(self.pattern, written, re.ASCII)
        return found.expand(self.spelling) if found else None


def utf16_length(text: str) -> int:
    return len(text.encode("utf-16-le")) // 2


@dataclass(frozen=True)
class Platform:
    name: str  # as in `athena connect NAME`
    title: str
    adapter: str  # the dotted path of its Adapter
    key: str = ""  # what its channels' keys start with, if not its name
    steps: tuple[str, ...] = ()  # how to set it up
    settings: tuple[Setting, ...] = ()
    lacks: Mapping[Ability, str] = field(default_factory=dict)  # what it cannot do, and why
    offers: frozenset[Ability] = frozenset()  # of ONLY_IF_OFFERED
    only_in: Mapping[Ability, str] = field(default_factory=dict)  # what works only in a "group" or a "private" chat
    renders_markdown: bool = False
    # Of a "group" and of a "private" chat's person. With none, only those whom she has met can be named.
    ids: Mapping[str, IdForm] = field(default_factory=dict)
    longest: int = 4000
    measure: Callable[[str], int] = utf16_length  # of her text as it will be sent, escapes included
    rates: Mapping[str, tuple[Rate, ...]] = field(default_factory=dict)  # for a "group", a "private" chat, and "all"
    window: Callable[[Mapping[str, Any], str], Window | None] = lambda settings, kind: None
    # Sending a delivery twice shows it once, so one whose outcome is unknown may be sent again.
    deduplicates: Callable[[Mapping[str, Any]], bool] = lambda settings: False
    is_dialled: bool = False  # the other end opens a WebSocket to Athena
    serves_outbox: bool = False  # it hears nothing, and sends for a REST adapter

    def why_lacks(self, ability: Ability) -> str:
        """Empty if it has it."""
        is_missing = ability in ONLY_IF_OFFERED - self.offers
        return self.lacks.get(ability) or (phrase("This platform does not have it.") if is_missing else "")


TOKEN_FOR_BRIDGE = Setting("token", phrase("Access token"), is_secret=True, is_generated=True)
PROXY = Setting(
    "proxy", phrase("Proxy"), hint=phrase("Only if this server needs one to reach it."), is_secret=True, is_url=True
)
MEDIA_HOSTS = Setting(
    "media_hosts",
    phrase("The bridge's own file server"),
    hint=phrase(
        "As host:port, if it serves pictures from a private address. No other private address is fetched from."
    ),
)
