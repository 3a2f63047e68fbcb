"""Showing a channel's sockets that she is typing, and the part of a reply that is known to be speech."""

import time
from contextlib import suppress
from typing import Self

from pydantic_core import from_json

from athena.llm.markup import safe_draft
from athena.llm.types import Profile, Reply
from athena.mind.consent.addresses import without_loading_pictures
from athena.mind.registry import SEND_MESSAGE, Scene
from athena.mind.turn.reply_text import spoken_so_far
from channels_app import live
from personas.presence import presence_of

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
    def __init__(self, scene: Scene) -> None:
        is_hidden = not scene.turn.is_prompted and presence_of(scene.persona.pk).is_muted
        self.channel, self.speakers = None if is_hidden else scene.channel, scene.speakers()
        self.shown = ""
        self.shown_at = 0.0

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *error: object) -> None:
        self.withdraw()
        self._show({"type": "typing", "on": False})

    def start_typing(self) -> None:
        self.withdraw()
        self._show({"type": "typing", "on": True})

    def update(self, so_far: Reply, profile: Profile) -> None:
        if self.channel is None or time.monotonic() - self.shown_at < SECONDS_BETWEEN_DRAFTS:
            return
        text = spoken_so_far(known_speech(so_far, profile), self.channel.persona.names, self.speakers)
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
