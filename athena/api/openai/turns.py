"""One request as a message in a private chat, and what came of it."""

import base64
import uuid
from dataclasses import dataclass
from datetime import timedelta
from itertools import takewhile

from django.db import transaction
from django.db.models import Q, Sum
from django.utils import timezone

from athena.api.openai.requests import Asked, ClientMessage
from athena.llm.models import ModelCall
from athena.mind import ingest, stimuli
from athena.mind.models import Stimulus, Turn
from channels_app import chats, inbox, outbox, tombstones
from channels_app.history import Past
from channels_app.keys import Key
from channels_app.models import Attachment, Channel, Delivery, Message, Transport
from memory.history import add_history
from memory.locks import hold_off_forgetting
from personas.errors import AthenaError
from personas.models import Persona
from personas.presence import presence_of

LARGEST_PICTURE = 2 << 20
_ANSWERS_A_COMMAND = Q(act=Message.Act.COMMAND, sender=None)


class NoAnswer(AthenaError):
    code = "no_answer"


@dataclass(frozen=True)
class ChatAnswer:
    text: str
    messages: list[int]
    usage: dict[str, int]


@transaction.atomic
def say(persona: Persona, key: Key, name: str, asked: Asked, *, takes_history: bool = True) -> int:
    """Returns the message to be answered. Of what the client sends, only its last words are new to her."""
    hold_off_forgetting(persona.pk)
    is_first = takes_history and chats.find_channel(persona, key) is None
    channel = chats.lock_channel(persona, key, Channel.Kind.PRIVATE)
    theirs = list(channel.messages.filter(position__isnull=False).exclude(sender=None).order_by("-position")[:20])
    if theirs and theirs[0].external_id.startswith(asked.fingerprint) and not theirs[0].act:
        return _again(theirs[0])
    new = list(takewhile(lambda line: not line.is_hers, reversed(asked.lines)))[::-1]
    if is_first and not tombstones.laid(persona.pk, [tombstones.of_channel(key), tombstones.of_person(key)]):
        _take_in(persona, key, name, asked.lines[: -len(new)])
    # A client whose request failed, or met silence, sends that message again before its next.
    known = [each.text for each in theirs]
    for line in [*(each for each in new[:-1] if each.text not in known), new[-1]]:
        id = f"{asked.fingerprint if line is new[-1] else 'v1'}/{uuid.uuid4().hex[:12]}"
        incoming = inbox.Incoming(
            key,
            Channel.Kind.PRIVATE,
            id,
            key.id,
            line.name or name,
            line.text,
            transport=Transport.SOCKET,
            attachments=line.attachments(),
            is_turn_based=True,
        )
        message, _ = ingest.receive(persona, incoming)
    assert message is not None
    return message.pk


def answer_to(message_id: int, persona_id: int) -> ChatAnswer | None:
    """None while she is at it. What she said by herself since the last request comes first."""
    stimulus, state = Stimulus.objects.filter(message=message_id).select_related("turn").last(), presence_of(persona_id)
    turn = stimulus.turn if stimulus else None
    if stimulus is None and (notices := list(Message.objects.filter(_ANSWERS_A_COMMAND, reply_to=message_id))):
        return ChatAnswer("\n\n".join(each.text for each in notices), [each.pk for each in notices], _usage(None))
    if turn is None and state.is_disabled:
        raise NoAnswer("She is switched off.")
    if stimulus is None:
        return silence()
    if turn is None and stimuli.is_slept_through(stimulus):
        raise NoAnswer("She is asleep, and will read this when she wakes.")
    if turn is None or turn.state == Turn.State.RUNNING:
        return None
    said = Message.objects.filter(
        channel=turn.channel_id, delivery__state=Delivery.State.WAITING, delivery__transport=Transport.SOCKET
    )
    hers = list(said.order_by("position").prefetch_related("attachments"))
    if turn.state != Turn.State.DONE and not hers:
        raise NoAnswer(f"She could not answer. Her operator can see why, in turn {turn.pk}.")
    return ChatAnswer("\n\n".join(map(_as_markdown, hers)), [each.pk for each in hers], _usage(turn))


def silence() -> ChatAnswer:
    return ChatAnswer("", [], _usage(None))


def note_shown(answer: ChatAnswer) -> None:
    outbox.mark_shown_on_socket(answer.messages)


def is_being_answered(message: Message) -> bool:
    return message.stimuli.exclude(turn__finished_at__isnull=False).exists()


def _again(message: Message) -> int:
    """A retry gets the answer that it missed. Once that was shown, or if there was none, she is asked anew."""
    is_unseen = message.channel.messages.filter(
        position__gt=message.position, delivery__state=Delivery.State.WAITING
    ).exists()
    if not (is_being_answered(message) or is_unseen):
        ingest.hear_again(message)
    return message.pk


def _take_in(persona: Persona, key: Key, name: str, earlier: list[ClientMessage]) -> None:
    """Only at first contact: later it would bring back what she was told to forget."""
    start = timezone.now() - timedelta(milliseconds=len(earlier))
    past = [
        Past(
            f"earlier/{number}",
            persona.name if line.is_hers else line.name or name,
            start + timedelta(milliseconds=number),
            line.text,
            line.is_hers,
            str(key),
        )
        for number, line in enumerate(earlier)
        if line.text
    ]
    add_history(persona, key, Channel.Kind.PRIVATE, past)


def _as_markdown(message: Message) -> str:
    def shown(each: Attachment) -> str:
        if not (each.media_type.startswith("image/") and each.content and len(each.content) <= LARGEST_PICTURE):
            return f"[{each.kind}]"
        return f"![{each.kind}](data:{each.media_type};base64,{base64.b64encode(each.content).decode()})"

    return message.text or "".join(map(shown, message.attachments.all()))


def _usage(turn: Turn | None) -> dict[str, int]:
    calls = ModelCall.objects.filter(pk__in=turn.steps.values("call")) if turn else ModelCall.objects.none()
    used = calls.aggregate(prompt=Sum("prompt_tokens", default=0), completion=Sum("completion_tokens", default=0))
    return {f"{name}_tokens": count for name, count in (used | {"total": sum(used.values())}).items()}
