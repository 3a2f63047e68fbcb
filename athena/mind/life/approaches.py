"""The limits on what she starts by herself. They are checked just before such a turn, and cost no model call."""

from collections.abc import Sequence
from datetime import datetime, timedelta
from typing import NamedTuple

from django.utils import timezone

from athena.core.phrases import phrase
from athena.llm.budgets import start_of_today
from athena.llm.models import ModelCall, Task
from athena.mind.life import days, doings, moods
from athena.mind.models import Stimulus, StopRequest
from channels_app import chats
from channels_app.chat_options import end_of_quiet_hours
from channels_app.models import Channel
from personas import quiet_hours
from personas.config import options_for
from personas.presence import presence_of

IDLE_DAY_CALLS = 6
# After one approach with no answer, only something with a date of its own, such as a birthday, may follow.
MOST_UNANSWERED = {Stimulus.REACH_OUT: 1, Stimulus.FOLLOW_UP: 2}
AFTER_NO_ANSWER = timedelta(hours=12)
STILL_AWAKE = timedelta(minutes=30)  # someone who wrote or asked this recently is not being disturbed
_TWICE_A_DAY = (Stimulus.MORNING, Stimulus.EVENING)
_SELF_STARTED = (*Stimulus.APPROACHES, Stimulus.READING, Stimulus.ACTIVITY, Stimulus.WOKE)


class Hold(NamedTuple):
    why: str
    until: datetime | None = None  # None: it does not happen at all


def hold_for(waiting: Sequence[Stimulus], channel: Channel | None) -> Hold | None:
    """None if the turn may run now."""
    if not all(map(_is_self_started, waiting)):
        return None
    persona_id, kinds = waiting[0].persona_id, {each.kind for each in waiting}
    if kinds <= {Stimulus.FOLLOW_UP, Stimulus.READING} and not days.is_on(persona_id):
        return Hold(phrase("Her daily life is switched off, or nobody has written for a week."))
    if channel and (hold := _before_writing_first(waiting, channel)):
        return hold
    if (left := calls_left(waiting)) is not None and left < (2 if Stimulus.READING in kinds else 1):
        tomorrow = start_of_today(options_for(persona_id)) + timedelta(days=1)
        return Hold(
            phrase("Nobody has written today, and such a day's calls are used up."), tomorrow if channel else None
        )
    return None


def calls_left(waiting: Sequence[Stimulus]) -> int | None:
    """On a day when nobody has written, with one kept for her morning and one for her evening. None is no limit."""
    if not all(map(_is_self_started, waiting)) or not (options := options_for(waiting[0].persona_id)).daily_life:
        return None
    persona_id, start = waiting[0].persona_id, start_of_today(options)
    if Channel.objects.filter(persona=persona_id, last_heard_at__gte=start).exists():
        return None
    made = ModelCall.objects.filter(persona=persona_id, created_at__gte=start, task__in=Task.values)
    own = made.filter(
        pk__in=Stimulus.objects.filter(kind__in=_TWICE_A_DAY, created_at__gte=start).values("turn__steps__call")
    )
    return IDLE_DAY_CALLS - made.exclude(task=Task.EMBEDDING).count() - max(2 - own.count(), 0)


def _is_self_started(stimulus: Stimulus) -> bool:
    is_fresh = stimulus.memory is not None and timezone.now() - stimulus.memory.created_at < STILL_AWAKE
    if stimulus.kind == Stimulus.REACH_OUT and stimulus.asker_id and is_fresh:
        return False
    return stimulus.kind in _SELF_STARTED


def _before_writing_first(waiting: Sequence[Stimulus], channel: Channel) -> Hold | None:
    now, options = timezone.now(), options_for(channel.persona_id)
    about = {each.memory.person_id for each in waiting if each.memory and each.kind == Stimulus.FOLLOW_UP}
    if about and None not in about and StopRequest.objects.filter(person__in=about).count() == len(about):
        return Hold(phrase("They told her to stop."))
    if channel.kind == Channel.Kind.GROUP and (until := moods.sorrow_lasts_until(about - {None}, besides=channel)):
        return Hold(phrase("It is a bad moment for them."), until)
    if channel.unanswered >= max(MOST_UNANSWERED.get(each.kind, 1) for each in waiting):
        return Hold(phrase("They have not answered her last approach."))
    if channel.unanswered and channel.approached_at and now < channel.approached_at + AFTER_NO_ANSWER:
        return Hold(phrase("They have not answered her last approach."), channel.approached_at + AFTER_NO_ANSWER)
    is_up = channel.last_heard_at is not None and now - channel.last_heard_at < STILL_AWAKE
    night = None if is_up else quiet_hours.end_of(options.night_hours, now.astimezone(chats.zone_of(channel, options)))
    own = presence_of(channel.persona_id).asleep_until or doings.busy_until(channel.persona_id)
    until_then = max(filter(None, [night, own, end_of_quiet_hours(channel, now)]), default=None)
    return Hold(phrase("It is night there, or she is asleep or busy."), until_then) if until_then else None
