"""The rules that come before and after attention's classifier: gestures, quiet hours, and being silenced."""

from dataclasses import replace
from datetime import timedelta

from django.utils import timezone

from athena.core.phrases import phrase
from athena.mind.attention.decision import Decision
from athena.mind.models import Stimulus
from channels_app.models import Channel, Message

Act = Message.Act
GESTURES_WITHIN = timedelta(minutes=10)
FROM_ONE_PERSON = {Act.POKE.value: 2, Act.REACT.value: 1}
IN_ONE_CHAT = 5


def for_an_act(message: Message) -> Decision:
    """A poke or a reaction is a reason to think if it is at her, and if it is not one of many."""
    is_at_her = message.mentions_persona or (message.reply_to is not None and message.reply_to.is_hers)
    if message.act not in FROM_ONE_PERSON or not is_at_her or (message.sender and message.sender.is_bot):
        return Decision(False, 0.0, [phrase("it is not speech, and asks nothing of her")])
    reason = phrase("she was poked") if message.act == Act.POKE else phrase("it is a reaction to her message")
    if message.act == Act.REACT and message.channel.dial == Channel.Dial.ADDRESSED:
        return Decision(False, 1.0, [reason, phrase("her dial needs a mention, a quote or her name")])
    lately = Stimulus.objects.filter(channel=message.channel, created_at__gt=timezone.now() - GESTURES_WITHIN)
    earlier = list(lately.filter(message__act__in=FROM_ONE_PERSON).values_list("message__sender", "message__act"))
    if (
        len(earlier) >= IN_ONE_CHAT
        or earlier.count((message.sender_id or 0, message.act)) >= FROM_ONE_PERSON[message.act]
    ):
        return Decision(False, 1.0, [reason, phrase("but there have been too many in ten minutes")])
    return Decision(True, 1.0, [reason])


def held_back(decision: Decision, why: str) -> Decision:
    return replace(decision, wake=False, reasons=[*decision.reasons, phrase("but {}", why)])
