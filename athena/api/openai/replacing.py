"""Regenerate and edit. What they replace is forgotten, so it leaves her history, recall and memories alike."""

from athena.api.openai import turns
from athena.api.openai.requests import FOLLOWS, Asked
from athena.mind.models import ToolCall
from channels_app import chats
from channels_app.keys import Key
from channels_app.models import Message
from memory.forgetting.service import forget_messages
from personas.models import Persona
from personas.presence import presence_of


def last_said(persona: Persona, key: Key) -> Message | None:
    """The user's last message, if it can be replaced. Switched off, she would put nothing in its place."""
    channel = chats.find_channel(persona, key)
    last = turns.said_in(channel).first() if channel else None
    return last if last and not last.act and not presence_of(persona.pk).is_disabled else None


def is_regenerated(last: Message, asked: Asked) -> bool:
    """A retry is not: its answer is still owed. Nor is a wish to go on, which ends with her answer so far."""
    if not last.external_id.startswith(asked.fingerprint) or turns.is_owed_an_answer(last):
        return False
    if not asked.follows and turns.said_in(last.channel).count() > 1:  # a program that sends no history said it twice
        return False
    begun = Message.objects.filter(pk__in=_answer_to(last)).exclude(text="").order_by("position").first()
    return not (begun and "".join(begun.text.split()) in "".join(asked.prefill.split()))


def is_edited(last: Message, asked: Asked, *, is_named: bool = False) -> bool:
    """Other words after the same history. With no history, only the conversation's name tells it from a new one."""
    if last.external_id.startswith(asked.fingerprint):
        return False
    if asked.follows:
        return asked.follows in last.external_id
    return is_named and FOLLOWS not in last.external_id and turns.said_in(last.channel).count() == 1


def drop_answer(last: Message) -> None:
    if answer := _answer_to(last):
        forget_messages(last.channel.persona_id, answer)


def drop_exchange(last: Message) -> None:
    forget_messages(last.channel.persona_id, {last.pk, *_answer_to(last)})


def _answer_to(message: Message) -> set[int]:
    calls = ToolCall.objects.filter(turn__stimuli__message=message, deliveries__message__channel=message.channel_id)
    return set(calls.values_list("deliveries__message", flat=True))
