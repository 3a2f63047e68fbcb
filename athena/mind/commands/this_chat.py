"""The commands that change only the chat in which they are given. Each returns the lines of its answer."""

from django.utils import timezone

from athena.core.phrases import phrase
from athena.mind.commands import grammar
from athena.mind.commands.order import Order
from athena.mind.life import silences
from channels_app import chats
from channels_app.models import FOR_EVER, Channel

_DIALS = {"点名": "addressed", "留心": "attentive", "合群": "sociable", "健谈": "chatty"}


def quiet(order: Order) -> list[str]:
    length = grammar.read_length(order.command.argument)
    if order.command.argument and length is None:
        return [phrase("Give a time of up to a year, such as /quiet 30m or /quiet 2h, or give none.")]
    silences.hush(order.channel, until := timezone.now() + length if length else FOR_EVER)
    if length:
        return [phrase("I will be quiet here until {}. /resume ends it sooner.", order.local(until))]
    return [phrase("I will be quiet here until you send /resume.")]


def resume(order: Order) -> list[str]:
    silences.hush(order.channel, None)
    return [phrase("I can speak here again.")]


def dial(order: Order) -> list[str]:
    wanted = _DIALS.get(order.command.argument, order.command.argument.lower())
    if wanted in Channel.Dial:
        chats.change_settings(order.channel, dial=wanted)
    choices = (
        [] if wanted in Channel.Dial else [phrase("To change it: /dial addressed, attentive, sociable or chatty.")]
    )
    return [str(Channel.Dial(order.channel.dial).label), *choices]
