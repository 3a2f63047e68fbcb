"""`platform:id`, the form in which channels and identities are named."""

import re
from typing import NamedTuple

from athena.core.phrases import phrase
from personas.errors import Invalid

MAX_ID = 255
MAX_TEXT = 100_000
MAX_NAME = 1_000
CONSOLE = "console"
CLIENT_PREFIX = "client."
_PLATFORM = re.compile(r"\w[\w.-]{0,79}")


class Key(NamedTuple):
    platform: str
    id: str

    def __str__(self) -> str:
        return f"{self.platform}:{self.id}"


def check_platform(platform: str, *, field: str = "platform") -> str:
    if not _PLATFORM.fullmatch(platform):
        raise Invalid(
            phrase("The platform {!r} must be 1 to 80 letters, digits, `_`, `.` or `-`.", platform[:100]), field=field
        )
    return platform


def parse_key(text: str, *, field: str) -> Key:
    platform, _, own_id = text.partition(":")
    if not own_id or len(own_id) > MAX_ID or "\x00" in own_id:
        raise Invalid(
            phrase("Must be platform:id, such as qq:12345, with an id of up to {} characters.", MAX_ID), field=field
        )
    return Key(check_platform(platform, field=field), own_id)
