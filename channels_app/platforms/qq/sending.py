"""What sending to QQ comes to, whichever protocol carries it."""

import re

from athena.core.phrases import phrase
from channels_app.platforms.interface import Mention, Outgoing, PlatformError, Refused, TryLater

# Neither protocol has a code for these, so the bridge's wording decides.
_TOO_FAST = re.compile(r"rate.?limit|too (many|frequent|fast)|频繁|频率", re.I)
_MAY_HAVE_GONE = re.compile(r"time.?out|timed out|超时", re.I)


def failure(code: object, words: object) -> PlatformError:
    cause = phrase("The bridge answered {}: {}", code, words or "")
    if _MAY_HAVE_GONE.search(cause):
        return PlatformError(cause)
    return TryLater(cause) if _TOO_FAST.search(cause) else Refused(cause)


def number(id: str) -> int | str:
    """Of a chat, a person or a message."""
    own = id.rpartition(":")[2]
    return int(own) if own.removeprefix("-").isdecimal() else own


def pieces_of(outgoing: Outgoing) -> list[str | Mention]:
    """Only a QQ number is mentioned, so never `all`. A bridge drops a mention from a private message."""
    return [
        each if isinstance(each, str) or (each.id.isdecimal() and not outgoing.is_private) else f"@{each.name}"
        for each in outgoing.pieces()
    ]


def signed_out(reason: object = "") -> str:
    cause = phrase("QQ has signed her out. Sign in again in the bridge.")
    return phrase("{} It said: {}", cause, str(reason)[:200]) if reason else cause
