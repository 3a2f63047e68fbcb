"""Sleep in one chat. A chat can put her to sleep there, and nowhere else."""

from datetime import datetime

from django.db.models import QuerySet
from django.utils import timezone

from athena.mind.models import Nap
from channels_app.models import Channel
from memory.consolidation import service


def begin(channel: Channel, until: datetime) -> None:
    Nap.objects.update_or_create(channel=channel, defaults={"until": until})
    Channel.objects.filter(pk=channel.pk).update(roused_until=None)
    service.ask_for_diary(channel)


def of(persona_id: int) -> QuerySet[Nap]:
    return Nap.objects.filter(channel__persona=persona_id).select_related("channel")


def is_asleep_in(channel: Channel | None) -> bool:
    return channel is not None and Nap.objects.filter(channel=channel.pk).exists()


def end_those_due() -> None:
    Nap.objects.filter(until__lte=timezone.now()).delete()
