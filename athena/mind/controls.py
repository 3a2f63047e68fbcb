"""The operator's hand on her: wake, mute, resume, disable and enable."""

from collections.abc import Callable

from django.db import transaction
from django.utils import timezone

from athena.mind import stimuli
from athena.mind.models import Lease, Stimulus
from channels_app import outbox
from personas import presence
from personas.database import lock_until_commit
from personas.models import Presence


@transaction.atomic
def wake(persona_id: int) -> None:
    """Does nothing if she is awake. The sweep then finds what waited."""
    if Presence.objects.filter(pk=persona_id, asleep_until__isnull=False).update(asleep_until=None):
        stimuli.raise_stimulus(persona_id, Stimulus(kind=Stimulus.WOKE))


def wake_those_who_have_slept() -> None:
    for persona_id in Presence.objects.filter(asleep_until__lte=timezone.now()).values_list("pk", flat=True):
        wake(persona_id)


@transaction.atomic
def mute(persona_id: int) -> None:
    lock_until_commit(f"muting {persona_id}")
    presence.change(persona_id, is_muted=True)
    unprompted = Stimulus.objects.filter(persona=persona_id, turn=None, kind__in=Stimulus.HER_OWN_IDEAS)
    unprompted.exclude(channel=None).delete()
    outbox.cancel_proactive(persona_id)


def may_make_contact(persona_id: int) -> bool:
    """Within a transaction: a `mute` comes either before it, or after it and cancels what it queued."""
    lock_until_commit(f"muting {persona_id}", shared=True)
    return not presence.presence_of(persona_id).is_muted


def resume(persona_id: int) -> None:
    presence.change(persona_id, is_muted=False, timers_are_paused=False)


@transaction.atomic
def disable(persona_id: int) -> None:
    presence.change(persona_id, is_disabled=True)
    Lease.objects.filter(persona=persona_id).delete()  # turns in progress can say nothing more


def enable(persona_id: int) -> None:
    presence.change(persona_id, is_disabled=False)


CONTROLS: dict[str, Callable[[int], None]] = {each.__name__: each for each in (wake, mute, resume, disable, enable)}
