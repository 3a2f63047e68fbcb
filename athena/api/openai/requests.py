"""Reading a chat completion request. Its sampling settings and tools are ignored."""

import hashlib
import re
from dataclasses import dataclass
from typing import Any

from django.utils.crypto import salted_hmac

from athena.api.openai import attachments
from athena.core.text import quoted
from channels_app.keys import MAX_TEXT
from personas.errors import Invalid
from personas.formats.json_files import Loose

MOST_MESSAGES, MOST_NEW_MESSAGES = 5000, 100
CHORE_MODEL = "/chores"  # after a slug
FOLLOWS = "/after-"  # in the id of a message that came with a history
_SPOKEN = ("user", "assistant")
# Open WebUI puts this before what the user wrote, for tools of its own that she does not have.
_FILE_LIST = re.compile(r"\A<attached_files>\n(?:<file [^\n]*\n)+</attached_files>\s*")


@dataclass(frozen=True)
class ClientMessage:
    is_hers: bool
    text: str
    name: str
    parts: list[Loose]

    @property
    def media(self) -> list[Loose]:
        return [each for each in self.parts if each.has(*attachments.KINDS)]


@dataclass(frozen=True)
class Asked:
    model: str
    user: str
    lines: list[ClientMessage]  # up to and with the last of the user's
    is_streamed: bool
    wants_usage: bool
    whole: list[tuple[str, str]]  # the role and text of every message
    prefill: str  # what the client puts in her mouth after the user's last
    schema: dict[str, Any]  # of the JSON that it wants for an answer
    names_the_chore_model: bool

    @property
    def follows(self) -> str:
        """Stands for all that came before the last line. It is empty if the user had said nothing by then."""
        earlier = [(each.is_hers, each.text) for each in self.lines[:-1]]
        if all(is_hers for is_hers, _ in earlier):
            return ""
        return FOLLOWS + salted_hmac("earlier lines", quoted(earlier), algorithm="sha256").hexdigest()[:24]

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
    messages = root["messages"].items()[-MOST_MESSAGES:]
    lines, prefill = [_line(each) for each in messages if each["role"].text() in _SPOKEN], ""
    while lines and lines[-1].is_hers:
        prefill = lines.pop().text + prefill
    if not lines:
        raise Invalid("There is no message with the role `user`.", field="messages")
    if len(lines) > MOST_NEW_MESSAGES and not any(each.is_hers for each in lines[-MOST_NEW_MESSAGES - 1 :]):
        raise Invalid(f"At most {MOST_NEW_MESSAGES} of the user's may follow her last.", field="messages")
    if len(lines[-1].media) > attachments.MOST_PARTS:
        raise Invalid(f"One message may have {attachments.MOST_PARTS} pictures and files at most.", field="messages")
    user = root.get("user", "safety_identifier")
    user = user["id"] if isinstance(user.value, dict) else user
    model, wanted = root["model"].text(), root["response_format"]
    return Asked(
        model=model.removesuffix(CHORE_MODEL),
        user=user.text(),
        lines=lines,
        is_streamed=root["stream"].flag(),
        wants_usage=root["stream_options"]["include_usage"].flag(),
        whole=[(each["role"].text().replace("developer", "system"), _text(each)) for each in messages],
        prefill=prefill,
        schema=wanted["json_schema"]["schema"].mapping() if wanted.has("json_schema") else {},
        names_the_chore_model=model.endswith(CHORE_MODEL),
    )


def _line(message: Loose) -> ClientMessage:
    content = message["content"]
    if len(text := _text(message)) > MAX_TEXT:
        raise content.error(f"has more than {MAX_TEXT:,} characters.")
    parts = [each for each in content.items() if isinstance(each.value, dict)]
    return ClientMessage(message["role"].text() == "assistant", text, message["name"].text()[:200], parts)


def _text(message: Loose) -> str:
    pieces = (each["text"] if isinstance(each.value, dict) else each for each in message["content"].items())
    return _FILE_LIST.sub("", "\n".join(filter(None, (each.text() for each in pieces))))
