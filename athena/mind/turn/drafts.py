"""Showing a channel's sockets that she is typing, and the part of a reply that is known to be speech."""

import time
from collections.abc import Collection
from contextlib import suppress

from pydantic_core import from_json

from athena.llm.markup import safe_draft
from athena.llm.types import Profile, Reply
from athena.mind.consent.addresses import without_loading_pictures
from athena.mind.registry import SEND_MESSAGE
from athena.mind.turn.reply_text import spoken_so_far
from channels_app import live
from channels_app.models import Channel

SECONDS_BETWEEN_DRAFTS = 0.04


def known_speech(so_far: Reply, profile: Profile) -> str:
    """Plain text from other endpoints may yet turn out to be reasoning, or a thought beside a tool call."""
    if not so_far.tool_requests:
        return safe_draft(so_far.text) if profile.plain_text_is_speech else ""
    return sent_so_far(so_far)


def sent_so_far(so_far: Reply) -> str:
    for request in so_far.tool_requests:
        if request.name == SEND_MESSAGE:
            with suppress(ValueError):
                arguments = from_json(request.arguments, allow_partial="trailing-strings")
                if isinstance(arguments, dict) and isinstance(arguments.get("text"), str):
                    return "" if arguments.get("channel") else safe_draft(arguments["text"])
    return ""


class Drafts:
    def __init__(self, channel: Channel | None) -> None:
        self.channel = channel
        self.shown = ""
        self.shown_at = 0.0

    def typing(self, *, on: bool) -> None:
        self.withdraw()
        self._show({"type": "typing", "on": on})

    def update(self, so_far: Reply, profile: Profile, speakers: Collection[str]) -> None:
        if self.channel is None or time.monotonic() - self.shown_at < SECONDS_BETWEEN_DRAFTS:
            return
        text = spoken_so_far(known_speech(so_far, profile), self.channel.persona.names, speakers)
        text = without_loading_pictures(text)
        if text != self.shown:
            self.shown, self.shown_at = text, time.monotonic()
            self._show({"type": "draft", "text": text})

    def withdraw(self) -> None:
        if self.shown:
            self.shown = ""
            self._show({"type": "draft", "text": ""})

    def _show(self, frame: dict[str, object]) -> None:
        if self.channel:
            live.show(self.channel, frame)
