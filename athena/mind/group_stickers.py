"""Offering the operator the stickers that a group uses often, each once."""

from datetime import timedelta
from typing import Any

from django.db import transaction
from django.db.models import Count, Max
from django.utils import timezone

from athena.mind.context import picture_descriptions
from channels_app import tombstones
from channels_app.captions import details_of
from channels_app.models import Attachment, Channel
from memory import store
from memory.locks import hold_off_forgetting
from memory.models import StickerOffer

USES, USERS, WITHIN = 3, 2, timedelta(days=14)
AT_A_TIME = 2  # each may cost a call for its description


def on_consolidated(channel: Channel, **_: Any) -> None:
    used = Attachment.objects.filter(
        kind=Attachment.Kind.STICKER, content__isnull=False, created_at__gt=timezone.now() - WITHIN
    )
    counted = used.filter(message__channel=channel).exclude(digest="").values("digest")
    counted = counted.annotate(uses=Count("pk"), users=Count("message__sender", distinct=True), latest=Max("pk"))
    often = counted.filter(uses__gte=USES, users__gte=USERS).order_by("-uses")
    stones = {tombstones.digest("sticker", row["digest"]): row["latest"] for row in often}
    offered = tombstones.laid(channel.persona_id, stones)
    for stone in [each for each in stones if each not in offered][:AT_A_TIME]:
        picture_descriptions.describe([stones[stone]])
        _offer(channel, stones[stone], stone)


@transaction.atomic
def _offer(channel: Channel, attachment_id: int, stone: str) -> None:
    hold_off_forgetting(channel.persona_id)
    if sticker := Attachment.objects.filter(pk=attachment_id).defer("content").first():
        offer = StickerOffer(
            persona=channel.persona, channel=channel, attachment=sticker, text=details_of(sticker)[:200]
        )
        store.keep(offer, sources=[sticker.message_id])
        tombstones.lay(channel.persona_id, [stone])
