"""Which message she means. She is shown no ids, so she names one by its words or by who said it."""

from django.db.models import QuerySet

from athena.core.text import storable
from athena.mind.registry import Scene
from channels_app.models import Channel, Message

MESSAGES_LOOKED_AT = 100


def answered(scene: Scene, channel: Channel) -> Message | None:
    """The latest that woke her there."""
    woke_her = (each.message for each in scene.stimuli if each.message and each.message.channel_id == channel.pk)
    return max(woke_her, key=lambda message: message.position or 0, default=None)


def recent(scene: Scene) -> QuerySet[Message]:
    """The speech that she has been shown here, newest first."""
    start = scene.turn.position - MESSAGES_LOOKED_AT
    talk = Message.objects.filter(channel=scene.channel, position__range=(start, scene.turn.position), act="")
    return talk.select_related("sender").order_by("-position")


def holding(messages: QuerySet[Message], words: str) -> QuerySet[Message]:
    return messages.alias(whole=Message.WORDING).filter(whole__icontains=storable(words.strip(' \n"“”…')))


def saying(scene: Scene, words: str) -> Message | None:
    """Someone else's."""
    return holding(recent(scene).exclude(sender=None), words).first() if words.strip() else None
