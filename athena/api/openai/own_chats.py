"""Finding the chat of a conversation whose user is known. Each is that person's, so a wrong guess leaks nothing."""

import secrets

from django.db.models import Count, Max, Q, QuerySet
from django.utils.crypto import salted_hmac

from athena.api.openai.requests import FOLLOWS, Asked
from athena.api.openai.speakers import CONVERSATION, Speaker
from channels_app import chats
from channels_app.keys import Key, parse_key
from channels_app.models import Channel, Message
from personas.models import Persona

LINES_COMPARED = 6


def find(persona: Persona, speaker: Speaker, asked: Asked) -> Key:
    """The person's first chat has their own id. Each further one has an id that nobody can guess."""
    assert speaker.key is not None
    said = Message.objects.filter(channel__in=_chats_of(persona, speaker))
    if speaker.is_nameless:
        return speaker.key
    if speaker.conversation:
        named = salted_hmac(f"chat {speaker.key}", speaker.conversation, algorithm="sha256").hexdigest()[:24]
        key = _key(speaker, named)
        is_the_first = not chats.find_channel(persona, key) and _continued(said, asked) == speaker.key
        return speaker.key if is_the_first else key
    theirs = said.filter(position__isnull=False).exclude(sender=None)
    latest = theirs.select_related("channel").order_by("-pk").first()
    if latest and latest.external_id.startswith(asked.fingerprint):
        return latest.channel.key
    if found := _continued(said, asked):
        return found
    # A program that leaves the history to her sends nothing but openings, and means one long conversation.
    sends_history = theirs.filter(external_id__contains=FOLLOWS).exists()
    return _key(speaker, secrets.token_hex(12)) if sends_history else speaker.key


def has_any(persona: Persona, speaker: Speaker) -> bool:
    return _chats_of(persona, speaker).exists()


def _key(speaker: Speaker, name: str) -> Key:
    return parse_key(speaker.place + CONVERSATION + name, field="user")


def _chats_of(persona: Persona, speaker: Speaker) -> QuerySet[Channel]:
    assert speaker.key is not None
    platform, id = speaker.key.platform, speaker.key.id
    further = Q(
        external_id__startswith=speaker.place.partition(":")[2] + CONVERSATION,
        memberships__identity__platform=platform,
        memberships__identity__external_id=id,
    )
    return persona.channels.filter(Q(external_id=id) | further, platform=platform, kind=Channel.Kind.PRIVATE)


def _continued(said: QuerySet[Message], asked: Asked) -> Key | None:
    """The chat that holds most of the last lines. Clients cut and change a history, so not all need be there."""
    earlier = asked.lines[:-1]
    if all(each.is_hers for each in earlier):  # a greeting is the same in every conversation
        return None
    matching = said.filter(text__in=[each.text for each in earlier[-LINES_COMPARED:] if each.text])
    ranked = matching.values_list("channel__platform", "channel__external_id").annotate(
        lines=Count("text", distinct=True), last=Max("pk")
    )
    best = ranked.order_by("-lines", "-last").first()
    return Key(best[0], best[1]) if best else None
