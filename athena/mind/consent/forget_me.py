"""/forgetme: the question, and what follows its answer. No model is called."""

from django.dispatch import Signal

from athena.core.phrases import phrase
from athena.mind import notices
from athena.safety import confirmations
from athena.safety.models import Confirmation
from channels_app import chats
from channels_app.keys import parse_key
from channels_app.models import Channel, Message, Transport
from personas.config import options_for
from personas.models import Persona

FORGET_ME = "forget me"  # no tool can have this name, so the model cannot make such a call
_QUESTION = phrase(
    "I would forget you and all that you have said to me, in every chat, for good. Answer yes to go ahead, or no."
)

# Sent with `persona` and `request`. Forgetting takes locks that an arriving message must not, so it is an operation.
confirmed = Signal()


def ask(message: Message, language: str) -> None:
    channel, sender = message.channel, message.sender
    assert sender is not None
    reply = {"channel": str(channel.key), "kind": channel.kind, "transport": channel.transport, "language": language}
    for question in notices.send(channel, [_QUESTION], answers=message)[-1:]:
        held = confirmations.hold(
            persona_id=channel.persona_id,
            channel=channel,
            requester=sender.person,
            tool=FORGET_ME,
            arguments={"person": str(sender.key), "reply": reply},
            line=question.message.text,
            seconds=options_for(channel.persona_id).confirmation_seconds,
        )
        confirmations.note_question(held, question)


def take_answer(answered: Confirmation, message: Message | None) -> None:
    channel = answered.channel
    assert channel is not None
    if confirmations.use(answered):
        confirmed.send(Confirmation, persona=channel.persona, request=answered.arguments)
    # A client that takes one answer to each message would never see the one that follows the forgetting.
    if channel.is_turn_based or answered.state == Confirmation.State.DECLINED:
        is_a_yes = answered.state != Confirmation.State.DECLINED
        with notices.written_in(answered.arguments["reply"]["language"]):
            line = phrase("I am forgetting you now.") if is_a_yes else phrase("I have forgotten nothing.")
            notices.send(channel, [line], answers=message)


def say_it_is_done(persona: Persona, *, channel: str, kind: str, transport: str, language: str) -> None:
    """Their private chat went with them, so one is made that holds only this line. A socket is told by a frame."""
    if transport != Transport.SOCKET:
        place = chats.lock_channel(persona, parse_key(channel, field="channel"), kind)
        Channel.objects.filter(pk=place.pk, last_position=0).update(transport=transport)
        with notices.written_in(language):
            notices.send(place, [phrase("It is done: I have forgotten you.")])
