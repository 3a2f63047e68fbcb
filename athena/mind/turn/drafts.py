"""Showing a chat that she is typing, and its sockets the part of a reply that is known to be speech."""

import math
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
from channels_app.models import Channel, Transport
from channels_app.platforms.description import Ability
from personas.presence import presence_of

SECONDS_BETWEEN_DRAFTS = 0.04
TYPING_LASTS = 4  # seconds; platforms end it by themselves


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
        self.scene, self.typed_at = scene, -math.inf

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *error: object) -> None:
        self.withdraw()
        self._show({"type": "typing", "on": False})

    def start_typing(self) -> None:
        self.withdraw()
        self._show({"type": "typing", "on": True})
        self._tell_the_platform()

    def update(self, so_far: Reply, profile: Profile) -> None:
        if self.channel is None or time.monotonic() - self.shown_at < SECONDS_BETWEEN_DRAFTS:
            return
        self._tell_the_platform()
        text = spoken_so_far(known_speech(so_far, profile), self.channel.persona.names, self.speakers)
        text = without_loading_pictures(text)
        if text != self.shown:
            self.shown, self.shown_at = text, time.monotonic()
            self._show({"type": "draft", "text": text})

    def withdraw(self) -> None:
        if self.shown:
            self.shown = ""
            self._show({"type": "draft", "text": ""})

    def _tell_the_platform(self) -> None:
        """Only when she will very likely speak, since typing that ends in nothing looks odd."""
        channel, reach = self.channel, self.scene.reach
        if channel is None or channel.transport == Transport.SOCKET or time.monotonic() - self.typed_at < TYPING_LASTS:
            return
        said = [each.message for each in self.scene.stimuli if each.message and not each.message.act]
        is_asked = any(each.mentions_persona or channel.kind == Channel.Kind.PRIVATE for each in said)
        if (is_asked or self.shown) and self.scene.can(Ability.TYPING):
            self.typed_at, context = time.monotonic(), reach.window.encrypted_context if reach and reach.window else ""
            who = channel.persona_id, channel.persona.slug
            typing = live.Typing(*who, channel.external_id, channel.kind, context, is_polled=reach is None)
            live.announce_typing(channel.platform, typing)

    def _show(self, frame: dict[str, object]) -> None:
        if self.channel:
            live.show(self.channel, frame)
