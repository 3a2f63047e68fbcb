"""Falling asleep for all chats, and being roused for one."""

from datetime import datetime, timedelta

from django.utils import timezone

from athena.core.rows import update
from athena.mind.models import Stimulus
from channels_app.models import Channel
from personas import presence

ROUSED_FOR = timedelta(minutes=15)  # from the latest message that was for her


def begin(persona_id: int, until: datetime, *, finishes_talks: bool = False) -> None:
    """At a bedtime that she planned hours ago, she does not drop a talk that is going on."""
    now, hers = timezone.now(), Channel.objects.filter(persona=persona_id)
    presence.change(persona_id, asleep_until=until)
    hers.exclude(roused_until=None).update(roused_until=None)
    if finishes_talks:
        calls = Stimulus.objects.filter(persona=persona_id, kind=Stimulus.MESSAGE, created_at__gt=now - ROUSED_FOR)
        hers.filter(pk__in=calls.values("channel")).update(roused_until=now + ROUSED_FOR)


def is_roused(channel: Channel) -> bool:
    return channel.roused_until is not None and channel.roused_until > timezone.now()


def rouse(channel: Channel) -> None:
    update(channel, roused_until=timezone.now() + ROUSED_FOR)
