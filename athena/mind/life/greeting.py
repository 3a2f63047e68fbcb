"""The words with which her files have her open a new chat. No model is called."""

from django.db import transaction

from athena.mind import outgoing
from channels_app import chats
from channels_app.keys import Key
from channels_app.models import Channel, Transport
from personas.lore import macros
from personas.models import Persona
from personas.presence import presence_of


def greetings_for(persona: Persona, kind: str, user: str) -> list[str]:
    written = persona.greetings if kind == Channel.Kind.PRIVATE else persona.group_greetings
    return [macros.expand(each, char=persona.nickname or persona.name, user=user) for each in written]


@transaction.atomic
def greet(*, persona: Persona, key: Key, kind: str, user: str, number: int = 0) -> None:
    """Only in a chat where nothing has been said."""
    choices, state = greetings_for(persona, kind, user), presence_of(persona.pk)
    if not 0 <= number < len(choices) or state.is_disabled or state.is_asleep or not choices[number].strip():
        return
    channel = chats.lock_channel(persona, key, kind)
    if not (channel.last_position or channel.messages.exists()):
        Channel.objects.filter(pk=channel.pk).update(transport=Transport.SOCKET)
        outgoing.send_whole(channel=channel, text=choices[number])
