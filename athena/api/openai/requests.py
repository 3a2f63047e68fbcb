"""Reading a chat completion request. Its sampling settings, tools and system messages are ignored."""

import base64
import hashlib
from dataclasses import dataclass
from typing import Any

from athena.core.text import quoted
from channels_app import media
from channels_app.keys import MAX_TEXT
from channels_app.models import Attachment
from personas.errors import Invalid
from personas.formats.json_files import Loose

MOST_MESSAGES, MOST_NEW_MESSAGES, MOST_PARTS = 5000, 100, 4


@dataclass(frozen=True)
class ClientMessage:
    is_hers: bool
    text: str
    name: str
    parts: list[Loose]

    @property
    def media(self) -> list[Loose]:
        return [each for each in self.parts if each.has("image_url", "input_audio")]

    def attachments(self) -> list[Attachment]:
        """Only what comes inside the request is read. A picture at a web address is noted, and not fetched."""
        found = []
        for part in self.media[:MOST_PARTS]:
            is_picture = part.has("image_url")
            written = (part["image_url"]["url"] if is_picture else part["input_audio"]["data"]).text()
            found.append(attachment := Attachment(kind=Attachment.Kind.IMAGE if is_picture else Attachment.Kind.VOICE))
            try:
                media.receive(attachment, base64.b64decode(written.rpartition(",")[2], validate=True))
            except ValueError:
                attachment.problem = "It did not come inside the request."
        return found


@dataclass(frozen=True)
class Asked:
    model: str
    user: str
    lines: list[ClientMessage]  # up to and with the last of the user's
    is_streamed: bool
    wants_usage: bool

    @property
    def is_chore(self) -> bool:
        """Open WebUI asks the chat's own model for titles, tags and follow-up questions. Nobody said that to her."""
        text = self.lines[-1].text
        return len(self.lines) == 1 and text.startswith("### Task:") and "<chat_history>" in text

    @property
    def fingerprint(self) -> str:
        """The same for a retry, and for a wish to have the answer again."""
        return hashlib.sha256(
            quoted([(each.is_hers, each.text, [part.value for part in each.parts]) for each in self.lines]).encode()
        ).hexdigest()[:32]


def read(body: Any) -> Asked:
    root = Loose(body, "The request")
    if not (root["model"].text() and isinstance(root["messages"].value, list)):
        raise Invalid("Give `model`, a persona's slug, and `messages`, a list.")
    if root["n"].number(1) != 1:
        raise Invalid("She gives one answer.", field="n")
    spoken = [
        each for each in root["messages"].items()[-MOST_MESSAGES:] if each["role"].text() in ("user", "assistant")
    ]
    lines = list(map(_line, spoken))
    while lines and lines[-1].is_hers:  # a prefill
        lines.pop()
    if not lines:
        raise Invalid("There is no message with the role `user`.", field="messages")
    if len(lines) > MOST_NEW_MESSAGES and not any(each.is_hers for each in lines[-MOST_NEW_MESSAGES - 1 :]):
        raise Invalid(f"At most {MOST_NEW_MESSAGES} of the user's may follow her last.", field="messages")
    user = root.get("user", "safety_identifier")
    user = user["id"] if isinstance(user.value, dict) else user
    return Asked(
        root["model"].text(), user.text(), lines, root["stream"].flag(), root["stream_options"]["include_usage"].flag()
    )


def _line(message: Loose) -> ClientMessage:
    content = message["content"]
    parts = [each for each in content.items() if isinstance(each.value, dict)]
    pieces = (each["text"] if isinstance(each.value, dict) else each for each in content.items())
    text = "\n".join(filter(None, (each.text() for each in pieces)))
    if len(text) > MAX_TEXT:
        raise content.error(f"has more than {MAX_TEXT:,} characters.")
    return ClientMessage(message["role"].text() == "assistant", text, message["name"].text()[:200], parts)
