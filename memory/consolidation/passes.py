"""What a summary and a consolidation share: the claim on a channel, the count of calls, the talk as lines."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from datetime import datetime, tzinfo
from typing import Any

from django.db import transaction
from django.db.models import F, QuerySet

from athena.core import leases
from athena.core.language import speaking
from athena.core.leases import Lease, LeaseLost
from athena.core.templates import environment
from athena.core.text import clip
from athena.llm import completion, routing
from athena.llm.models import ModelCall
from athena.llm.types import Profile, Reply, Request
from channels_app import chats
from channels_app.models import Channel, Message
from memory.consolidation.changes import Someone
from memory.consolidation.schedule import MESSAGES_A_CALL
from memory.locks import hold_off_forgetting
from memory.models import Cursor
from personas.config import options_for

LONGEST_LINE = 300


@dataclass(frozen=True)
class TalkLine:
    time: datetime
    label: str  # empty for her own
    speaker: str
    text: str
    feeling: str  # if it moved her
    quotes: str  # the start of the message that it answers


def render(name: str, **context: Any) -> str:
    return environment("memory").get_template(f"{name}.jinja").render(context).strip()


def label_people(messages: Sequence[Message]) -> dict[str, Someone]:
    """Labels, because two people can have one name."""
    names = {message.sender.person_id: message.sender_name for message in messages if message.sender}
    return {f"P{number}": Someone(*person) for number, person in enumerate(names.items(), 1)}


def as_lines(messages: Sequence[Message], zone: tzinfo, *, longest: int = LONGEST_LINE) -> list[TalkLine]:
    labels = {someone.person_id: label for label, someone in label_people(messages).items()}
    return [
        TalkLine(
            each.time.astimezone(zone),
            labels[each.sender.person_id] if each.sender else "",
            each.sender_name,
            clip(each.wording, longest),
            str(getattr(each, "mark", "")),
            str(each.reply_to or "") if each.sender or each.act else "",
        )
        for each in messages
    ]


class Pass(completion.Observer):
    def __init__(self, cursor: Cursor, lease: Lease) -> None:
        self.cursor, self.lease = cursor, lease
        self.is_ordered = False  # asked for outright, so the channel's credit does not hold it back
        self.channel: Channel = cursor.channel
        self.persona = self.channel.persona
        self.options = options_for(self.persona.pk)
        self.zone = chats.zone_of(self.channel, self.options)

    def row(self) -> QuerySet[Cursor]:
        return self.lease.row()

    def can_afford_a_call(self) -> bool:
        return self.is_ordered or self.row().filter(calls__lt=self.channel.last_position // MESSAGES_A_CALL).exists()

    def messages_after(self, position: int) -> QuerySet[Message]:
        talk = self.channel.messages.filter(position__gt=position).exclude(act=Message.Act.COMMAND)
        return talk.select_related("sender", "mark", "reply_to").order_by("position")

    def ask(self, task: str, compose: Callable[[Profile], Request]) -> Reply:
        profiles = routing.profiles_for(task, self.persona.pk)
        return completion.complete(
            completion.ModelJob(
                self.persona.pk, task, profiles, compose, str(self.channel.key), self, is_awaited=self.is_ordered
            )
        )

    def started(self, call: ModelCall, profile: Profile) -> None:
        if not self.row().update(calls=F("calls") + 1):
            raise LeaseLost

    @contextmanager
    def committing(self, **moved: Any) -> Iterator[None]:
        """The cursor moves along with what was written. A forgetting takes the lease, as the pass may have read it."""
        with transaction.atomic():
            hold_off_forgetting(self.persona.pk)
            if not self.row().update(failures=0, **{"note": ""} | moved):
                raise LeaseLost
            yield


@contextmanager
def claimed(channel_id: int) -> Iterator[Pass | None]:
    with transaction.atomic():
        if channel := Channel.objects.filter(pk=channel_id).first():
            hold_off_forgetting(channel.persona_id)
            Cursor.objects.get_or_create(channel=channel)
        lease = leases.take(Cursor.objects.filter(leases.is_free()), channel_id)
        work = Pass(lease.row().select_related("channel__persona").get(), lease) if lease else None
    if work is None:
        yield None
        return
    try:
        with leases.renewed(work.lease), speaking(work.persona.language):
            yield work
    finally:
        work.lease.release()
