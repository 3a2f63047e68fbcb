"""A QQ message's parts, into which each protocol's segments are read."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

from channels_app.platforms.interface import Media, Said

EVERYONE = "@全体成员 "


class At(NamedTuple):
    id: str
    name: str = ""


class Quote(NamedTuple):
    id: str
    text: str = ""


@dataclass
class Forward:
    id: str
    messages: "Sequence[tuple[str, Sequence[Part]]]" = ()  # each with its sender's name. Empty until it is fetched
    preview: Sequence[str] = field(default_factory=list)


Part = str | At | Quote | Forward | Media


class Post(NamedTuple):
    heading: Said  # all but what the parts say
    parts: Sequence[Part]
