"""One request as a message in a private chat, and what came of it."""

import base64
import uuid
from dataclasses import dataclass
from datetime import timedelta
from itertools import takewhile

from django.db import transaction
from django.db.models import Q, QuerySet, Sum
from django.utils import timezone

from athena.api.openai import attachments
from athena.api.openai.requests import Asked, ClientMessage
from athena.api.openai.speakers import Speaker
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
def say(persona: Persona, key: Key, speaker: Speaker, asked: Asked, *, takes_history: bool) -> int:
    """Returns the message to be answered. Of what the client sends, only its last words are new to her."""
    hold_off_forgetting(persona.pk)
    person, name = speaker.key or key, speaker.name
    is_first = takes_history and chats.find_channel(persona, key) is None
    channel = chats.lock_channel(persona, key, Channel.Kind.PRIVATE)
    theirs = list(said_in(channel)[:20])
    if theirs and theirs[0].external_id.startswith(asked.fingerprint) and not theirs[0].act:
        return _again(theirs[0])
    new = list(takewhile(lambda line: not line.is_hers, reversed(asked.lines)))[::-1]
    stones = [tombstones.of_channel(key), tombstones.of_channel(person), tombstones.of_person(person)]
    if is_first and not tombstones.laid(persona.pk, stones):
        _take_in(persona, key, person, name, asked.lines[: -len(new)])
    # A client whose request failed, or met silence, sends that message again before its next.
    known = [each.text for each in theirs]
    for line in [*(each for each in new[:-1] if each.text not in known), new[-1]]:
        id = f"{asked.fingerprint + asked.follows if line is new[-1] else 'v1'}/{uuid.uuid4().hex[:12]}"
        incoming = inbox.Incoming(
            key,
            Channel.Kind.PRIVATE,
            id,
            person.id,
            line.name or name,
            line.text,
            transport=Transport.SOCKET,
            attachments=attachments.read(line.media),
            is_turn_based=True,
        )
        message, _ = ingest.receive(persona, incoming)
    assert message is not None
    return message.pk


def said_in(channel: Channel) -> QuerySet[Message]:
    """What the user has sent there, the latest first."""
    return channel.messages.filter(position__isnull=False).exclude(sender=None).order_by("-position")


def answer_to(message_id: int, persona_id: int) -> ChatAnswer | None:
    """None while she is at it. What she said by herself since the last request comes first."""
    stimulus, state = Stimulus.objects.filter(message=message_id).select_related("turn").last(), presence_of(persona_id)
    turn = stimulus.turn if stimulus else None
    if stimulus is None and (notices := list(Message.objects.filter(_ANSWERS_A_COMMAND, reply_to=message_id))):
        return ChatAnswer("\n\n".join(each.text for each in notices), [each.pk for each in notices], _usage(None))
    if turn is None and state.is_disabled:
        raise NoAnswer("She is switched off.")
    if stimulus is None:
        return ChatAnswer("", [], _usage(None))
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


def note_shown(answer: ChatAnswer) -> None:
    outbox.mark_shown_on_socket(answer.messages)


def is_being_answered(message: Message) -> bool:
    return message.stimuli.exclude(turn__finished_at__isnull=False).exists()


def is_owed_an_answer(message: Message) -> bool:
    later = message.channel.messages.filter(position__gt=message.position)
    return is_being_answered(message) or later.filter(delivery__state=Delivery.State.WAITING).exists()


def usage_of(prompt: int, completion: int) -> dict[str, int]:
    return {"prompt_tokens": prompt, "completion_tokens": completion, "total_tokens": prompt + completion}


def _again(message: Message) -> int:
    """A retry gets the answer that it missed. Once that was shown, or if there was none, she is asked anew."""
    if not is_owed_an_answer(message):
        ingest.hear_again(message)
    return message.pk


def _take_in(persona: Persona, key: Key, person: Key, name: str, earlier: list[ClientMessage]) -> None:
    """Only at first contact: later it would bring back what she was told to forget."""
    start = timezone.now() - timedelta(milliseconds=len(earlier))
    past = [
        Past(
            f"earlier/{number}",
            persona.name if line.is_hers else line.name or name,
            start + timedelta(milliseconds=number),
            line.text,
            line.is_hers,
            str(person),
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
    return usage_of(**used)
