"""What code says in a chat in her place: the answer to a command, or word that something needs her owner."""

from collections.abc import Sequence
from contextlib import AbstractContextManager
from typing import Any

from django.utils import translation

from athena.core.phrases import translated
from athena.mind import outgoing
from channels_app.connections.replies import Utterance
from channels_app.models import Channel, Delivery, Message
from personas.errors import Conflict


def written_in(language: str) -> AbstractContextManager[Any]:
    """No model reads a notice, so its translation is in the console's catalogue."""
    return translation.override("zh-hans" if language == "zh" else "en")


def send(channel: Channel, lines: Sequence[str], *, answers: Message | None = None) -> list[Delivery]:
    """There are no deliveries if the chat cannot take any just now."""
    text = "\n".join(map(translated, lines))
    try:
        return outgoing.send(channel, Utterance(last_line=text, act=Message.Act.COMMAND, answers=answers))
    except Conflict:
        return []
