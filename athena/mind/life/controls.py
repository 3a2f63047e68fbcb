"""The operator's hand on her: wake, mute, resume, disable and enable."""

from collections.abc import Callable

from django.db import transaction
from django.utils import timezone

from athena.core.database import lock_until_commit
from athena.core.language import tr
from athena.mind import stimuli
from athena.mind.life import doings, naps, stop_requests
from athena.mind.models import LaneLease, Stimulus
from channels_app import outbox
from channels_app.models import Channel
from memory.models import Doing
from personas import presence
from personas.config import options_for
from personas.errors import Conflict
from personas.models import Presence


@transaction.atomic
def wake(persona_id: int) -> None:
    """Does nothing if she is awake. The sweep then finds what waited."""
    naps.of(persona_id).delete()
    doings.now_of(persona_id).filter(state=Doing.State.ASLEEP).update(ends_at=timezone.now())
    _end_sleep(persona_id)


@transaction.atomic
def _end_sleep(persona_id: int) -> None:
    """With a life of her own she plans in her morning, so waking needs no call."""
    was_asleep = Presence.objects.filter(pk=persona_id, asleep_until__isnull=False).update(asleep_until=None)
    if was_asleep and not options_for(persona_id).daily_life:
        stimuli.raise_stimulus(persona_id, Stimulus(kind=Stimulus.WOKE))


def wake_those_who_have_slept() -> None:
    for persona_id in Presence.objects.filter(asleep_until__lte=timezone.now()).values_list("pk", flat=True):
        _end_sleep(persona_id)


@transaction.atomic
def mute(persona_id: int) -> None:
    lock_until_commit(f"muting {persona_id}")
    presence.change(persona_id, is_muted=True)
    unprompted = Stimulus.objects.filter(Stimulus.IS_OWED, persona=persona_id, kind__in=Stimulus.HER_OWN_IDEAS)
    unprompted.exclude(channel=None).delete()
    outbox.cancel_proactive(persona_id)


def check_may_write_first(channel: Channel) -> None:
    """Within a transaction: a `mute` comes either before it, or after it and cancels what it queued."""
    lock_until_commit(f"muting {channel.persona_id}", shared=True)
    if presence.presence_of(channel.persona_id).is_muted:
        raise Conflict(tr("Your operator has paused contact that nobody asked for."))
    if stop_requests.is_unwanted_in(channel):
        raise Conflict(tr("They told you to stop writing to them. Wait until they write to you."))


def resume(persona_id: int) -> None:
    presence.change(persona_id, is_muted=False, timers_are_paused=False)


@transaction.atomic
def disable(persona_id: int) -> None:
    presence.change(persona_id, is_disabled=True)
    LaneLease.objects.filter(persona=persona_id).delete()  # turns in progress can say nothing more


def enable(persona_id: int) -> None:
    presence.change(persona_id, is_disabled=False)


CONTROLS: dict[str, Callable[[int], None]] = {each.__name__: each for each in (wake, mute, resume, disable, enable)}
