"""Giving her a morning and an evening each day, and beginning what she has planned. What she does with them is hers."""

from datetime import date, datetime, timedelta
from zoneinfo import ZoneInfo

from django.db import transaction
from django.db.models import Q, QuerySet
from django.utils import timezone

from athena.mind import stimuli
from athena.mind.life import sleep
from athena.mind.models import Stimulus
from channels_app.models import Channel, Message
from memory.consolidation import service
from memory.models import Doing
from personas.config import options_for
from personas.models import Presence
from personas.presence import presence_of

LEFT_ALONE_AFTER = timedelta(days=7)
FIRST_DAY_AFTER = timedelta(minutes=15)  # so that her first talk is not held up by planning


def is_on(persona_id: int) -> bool:
    """The switch is on, and a person has written within the week."""
    return options_for(persona_id).daily_life and _heard_lately().filter(persona=persona_id).exists()


def sweep() -> None:
    living = _heard_lately().exclude(persona__presence__is_disabled=True).values_list("persona", flat=True)
    for persona_id in living.distinct():
        if (options := options_for(persona_id)).daily_life:
            _give_occasions(persona_id, timezone.now().astimezone(ZoneInfo(options.time_zone)))
    for doing in Doing.objects.filter(has_begun=False, starts_at__lte=timezone.now(), ends_at__gt=timezone.now()):
        _begin(doing)


def _heard_lately() -> QuerySet[Channel]:
    return Channel.objects.filter(last_heard_at__gt=timezone.now() - LEFT_ALONE_AFTER)


def _give_occasions(persona_id: int, now: datetime) -> None:
    """Her day runs from one morning to the next. An occasion that the server missed comes late, or not at all."""
    options, state = options_for(persona_id), presence_of(persona_id)
    today = now.date() - timedelta(days=now.hour < options.morning_hour)
    is_evening = not options.morning_hour <= now.hour < options.evening_hour
    kind, latest = (Stimulus.EVENING, state.evening_of) if is_evening else (Stimulus.MORNING, state.morning_of)
    if (latest or date.min) >= today or state.timers_are_paused:
        return
    heard = Message.objects.filter(channel__persona=persona_id, position__isnull=False, sender__is_bot=False)
    if state.morning_of or state.evening_of or heard.filter(received_at__lte=now - FIRST_DAY_AFTER).exists():
        _raise_once(persona_id, kind, today)


@transaction.atomic
def _raise_once(persona_id: int, kind: str, today: date) -> None:
    Presence.objects.get_or_create(persona_id=persona_id)
    is_new = Q(**{f"{kind}_of": None}) | Q(**{f"{kind}_of__lt": today})
    if not Presence.objects.filter(is_new, pk=persona_id).update(**{f"{kind}_of": today}):
        return
    Stimulus.objects.filter(Stimulus.IS_OWED, persona=persona_id, kind=kind).delete()  # yesterday's, never taken
    stimuli.raise_stimulus(persona_id, Stimulus(kind=kind))
    if kind == Stimulus.EVENING:
        service.ask_for_diaries(persona_id, timezone.now() - LEFT_ALONE_AFTER)


@transaction.atomic
def _begin(doing: Doing) -> None:
    if not (Doing.objects.filter(pk=doing.pk, has_begun=False).update(has_begun=True) and is_on(doing.persona_id)):
        return
    if doing.state == Doing.State.ASLEEP:
        sleep.begin(doing.persona_id, doing.ends_at, finishes_talks=True)
    elif doing.state == Doing.State.READING:
        stimuli.raise_stimulus(doing.persona_id, Stimulus(kind=Stimulus.READING, memory=doing))
