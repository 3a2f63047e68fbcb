"""Someone who tells her to stop is not written to first, in private, until they write to her again."""

import re

from athena.core.phrases import phrase
from athena.mind.models import Stimulus, StopRequest
from athena.safety.rules import normalised
from channels_app import outbox
from channels_app.models import Channel, Delivery, Message

_LONGEST = 200
# Only what cannot be mistaken, since their reminders stop too. She can act on other wordings with `leave_alone`.
_CONTACT = r"(?:messag|text|contact|dm|dm'|ping|bother|pester|spamm?|writ)(?:e|ing)?(?: to)? me"
_THE_END = r"(?: (?:again|any ?more|first|please|now|ever again))*\s*(?:[,.!;]|$)"
_PLAIN = re.compile(
    rf"(?:^|[,.!;]|please|just|can you|could you)\s*(?:(?:stop|quit|never|don't|dont|do not)(?: ever)? {_CONTACT}"
    rf"|stop sending me (?:messages|texts)|leave me alone){_THE_END}"
    r"|(?<![告分区特识])(?:别|別|不要|不许|不准)(?:再|总|老|老是|一直)?(?:主动|主動|来)?"
    r"(?:(?:给我|給我)(?:发|發)(?:消息|信息|私信|訊息)|(?:发|發)(?:消息|信息|私信|訊息)(?:给我|給我)"
    r"|(?:联系|聯繫|私聊|私信|打扰|打擾|骚扰|烦|煩|找)我)(?:了|啦|吧)*\s*(?:[,.!;。]|$|好吗|行吗)"
)
_BARE = re.compile(r"(?:please )?(?:stop(?: it)?|unsubscribe|停|别发了|不要发了|别再发了|退订)(?: please)?[.!。]*")


def lift(message: Message, person_id: int) -> None:
    """They have written to her again, unless it is only attention's guess that the message is for her."""
    if message.channel.kind == Channel.Kind.PRIVATE or message.mentions_persona:
        StopRequest.objects.filter(person=person_id).delete()


def leave_alone(person_id: int) -> None:
    StopRequest.objects.get_or_create(person_id=person_id)
    theirs = Channel.objects.filter(kind=Channel.Kind.PRIVATE, memberships__identity__person=person_id)
    Stimulus.objects.filter(Stimulus.IS_OWED, channel__in=theirs, kind__in=Stimulus.HER_OWN_IDEAS).delete()
    queued = Delivery.objects.filter(state=Delivery.State.WAITING, is_proactive=True, message__channel__in=theirs)
    outbox.settle(queued, state=Delivery.State.CANCELLED, detail=phrase("They told her to stop."))


def is_unwanted_in(channel: Channel) -> bool:
    is_private = channel.kind == Channel.Kind.PRIVATE
    return is_private and StopRequest.objects.filter(person__identities__memberships__channel=channel).exists()


def says_stop(message: Message) -> bool:
    """A bare "stop" counts only as the answer to something that she sent unasked."""
    said = normalised(message.text[:_LONGEST]).replace("’", "'").strip()
    if _PLAIN.search(said):
        return True
    if message.channel.kind != Channel.Kind.PRIVATE or not _BARE.fullmatch(said):
        return False
    before = message.channel.messages.filter(position=(message.position or 1) - 1)
    return before.filter(delivery__is_proactive=True).exists()
