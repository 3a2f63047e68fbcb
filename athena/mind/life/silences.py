"""Keeping silent in one chat: after /quiet, while the group has muted her, and in its quiet hours."""

from datetime import datetime

from django.db import transaction
from django.utils import timezone

from athena.mind.models import Stimulus
from channels_app import chats, outbox
from channels_app.models import Channel, Delivery, Message


@transaction.atomic
def hush(channel: Channel, until: datetime | None) -> None:
    """None ends it."""
    _drop_what_waits(chats.change_settings(channel, quiet_until=until))


@transaction.atomic
def note_mute(channel: Channel, until: datetime | None) -> None:
    if until != channel.muted_until:
        _drop_what_waits(chats.change_settings(channel, muted_until=until))


def _drop_what_waits(channel: Channel) -> None:
    """An answer would be stale by the end of it. Reminders and tasks wait, and are not lost."""
    if why := channel.why_silent(timezone.now()):
        Stimulus.objects.filter(Stimulus.IS_OWED, channel=channel, kind__in=[Stimulus.MESSAGE, Stimulus.TOPIC]).delete()
        queued = Delivery.objects.filter(state=Delivery.State.WAITING, message__channel=channel)
        outbox.settle(queued.exclude(message__act=Message.Act.COMMAND), state=Delivery.State.CANCELLED, detail=why)
