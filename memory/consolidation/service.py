"""Finding the channels that are due, and running their passes."""

import logging
from collections.abc import Iterable
from dataclasses import fields
from datetime import datetime, timedelta
from functools import cache

from django.db.models import F, Q
from django.utils import timezone

from athena.core.backoff import wait_after
from athena.core.leases import LeaseLost
from athena.core.phrases import phrase
from athena.llm.models import ModelCall, Task
from athena.llm.types import ModelNotReady
from channels_app.models import Channel
from memory.consolidation import schedule
from memory.consolidation.passes import Pass, claimed
from memory.consolidation.review import consolidate, consolidate_history, write_diary
from memory.consolidation.schedule import Progress
from memory.consolidation.summaries import summarise
from memory.models import Cursor
from personas.config import options_for
from personas.errors import AthenaError, Conflict
from personas.models import Presence

logger = logging.getLogger(__name__)
_NAMES = {"summary": phrase("summary"), "consolidation": phrase("consolidation"), "diary": phrase("diary")}
_PASSES = {schedule.SUMMARY: summarise, schedule.CONSOLIDATION: consolidate, schedule.DIARY: write_diary}


def due_channels() -> list[int]:
    now, options = timezone.now(), cache(options_for)
    behind = Q(cursor=None) | Q(cursor__consolidated__lt=F("last_heard_position"))
    behind |= Q(cursor__summarised__lte=F("last_position") - schedule.SUMMARY_WHEN_QUIET)
    behind |= Q(cursor__diarised__lt=F("cursor__diary_wanted"))
    channels = (
        Channel.objects.exclude(persona__presence__is_disabled=True)
        .filter(behind, last_position__gt=0)
        .exclude(cursor__expires_at__gt=now)
    )
    return [
        channel.pk
        for channel in channels.select_related("cursor", "persona__presence")
        if schedule.next_pass(_progress(channel), options(channel.persona_id), now)
    ]


def tend(channel_id: int) -> None:
    """Run the pass that is due, if one is. A failure is noted for the operator and tried again later."""
    with claimed(channel_id) as work:
        if work is None or _would_delay_a_turn():
            return
        progress, now = _progress(work.channel), timezone.now()
        if name := schedule.next_pass(progress, work.options, now):
            if granted := schedule.grant(progress, work.options, now):
                work.row().update(calls=F("calls") - granted, granted_at_position=progress.position)
            _attempt(work, name)


def consolidate_now(channel_id: int, *, history: bool = False) -> bool:
    """One increment, at an operator's word, whatever the schedule says. Returns whether the cursor moved."""
    with claimed(channel_id) as work:
        if work is None:
            raise Conflict(phrase("This channel is being summarised or consolidated already."))
        work.is_ordered = True
        try:
            (consolidate_history if history else consolidate)(work)
        except LeaseLost:
            raise Conflict(phrase("Something was forgotten meanwhile, so nothing was stored. Ask again.")) from None
        moved = Q(consolidated__gt=work.cursor.consolidated) | Q(
            history_consolidated__gt=work.cursor.history_consolidated
        )
        return work.row().filter(moved).exists()


def ask_for(channels: Iterable[Channel], *, not_before: datetime | None) -> None:
    """Her own wish: to consolidate what has been said so far, or to put it off."""
    for channel in channels:
        wish = {"consolidation_after": not_before, "wanted": 0 if not_before else channel.last_position}
        Cursor.objects.update_or_create(channel=channel, defaults=wish)


def ask_for_diary(channel: Channel) -> None:
    Cursor.objects.update_or_create(channel=channel, defaults={"diary_wanted": channel.last_position})


def ask_for_diaries(persona_id: int, since: datetime) -> None:
    """Each chat in which someone has spoken has a page of its own, since each has its own audience."""
    unwritten = Q(cursor=None) | Q(cursor__diarised__lt=F("last_heard_position"))
    for channel in Channel.objects.filter(unwritten, persona=persona_id, last_heard_at__gt=since):
        ask_for_diary(channel)


def _attempt(work: Pass, name: str) -> None:
    try:
        _PASSES[name](work)
    except (LeaseLost, ModelNotReady):
        return
    except AthenaError as error:
        logger.warning("The %s of channel %s failed, and is tried again later.", name, work.channel.pk)
        wait = wait_after(work.cursor.failures + 1, first=15, longest=6 * 3600)
        changes = {f"{name}_after": timezone.now() + wait, "note": phrase("The {} failed: {}", _NAMES[name], error)}
        work.row().update(failures=F("failures") + 1, **changes)


def _progress(channel: Channel) -> Progress:
    cursor = getattr(channel, "cursor", None) or Cursor()
    stored = {each.name: getattr(cursor, each.name) for each in fields(Progress) if hasattr(cursor, each.name)}
    is_private = channel.kind == Channel.Kind.PRIVATE
    is_asleep = getattr(channel.persona, "presence", Presence()).is_asleep
    return Progress(
        is_private,
        channel.last_position,
        channel.last_message_at or timezone.now(),
        is_asleep,
        heard=channel.last_heard_position,
        **stored,
    )


def _would_delay_a_turn() -> bool:
    """The local model serves one request at a time."""
    replying = ModelCall.objects.filter(task=Task.REPLY, state=ModelCall.State.RUNNING, endpoint="local")
    return replying.filter(created_at__gt=timezone.now() - timedelta(minutes=15)).exists()
