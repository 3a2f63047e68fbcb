"""A backup holds work in mid-air that may since have been finished. None of it may happen twice."""

from typing import Any

from django.apps import apps
from django.db import transaction

from athena.mind import controls
from athena.mind.models import Lease, Stimulus, Turn
from channels_app import outbox
from channels_app.models import Delivery
from personas import presence
from personas.errors import AthenaError
from personas.llm.secrets import decrypt
from personas.models import Persona

UNCERTAIN = "It was under way when the backup was taken."


@transaction.atomic
def hold_still() -> None:
    Lease.objects.all().delete()
    Stimulus.objects.filter(turn=None).delete()
    Turn.objects.filter(state=Turn.State.RUNNING).update(state=Turn.State.UNKNOWN, error=UNCERTAIN)
    unsent = Delivery.objects.filter(state__in=[Delivery.State.WAITING, Delivery.State.CLAIMED])
    outbox.settle(unsent, state=Delivery.State.UNKNOWN, detail=UNCERTAIN)
    for persona_id in Persona.objects.values_list("pk", flat=True):
        controls.mute(persona_id)
        presence.change(persona_id, timers_are_paused=True)


def drop_unreadable_keys() -> int:
    """Those that were encrypted under a secret.key which did not come along."""
    dropped = 0
    for model in apps.get_models():
        rows: Any = model._default_manager
        for name in (field.name for field in model._meta.fields if field.name.startswith("encrypted_")):
            lost = [pk for pk, stored in rows.exclude(**{name: ""}).values_list("pk", name) if not _opens(stored)]
            dropped += rows.filter(pk__in=lost).update(**{name: ""})
    return dropped


def _opens(stored: str) -> bool:
    try:
        decrypt(stored)
    except AthenaError:
        return False
    return True
