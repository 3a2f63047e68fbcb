"""A backup holds work in mid-air that may since have been finished. None of it may happen twice."""

from django.conf import settings
from django.db import transaction
from django.utils import timezone
from redis import Redis

from athena.core.phrases import phrase
from athena.mind.life import controls
from athena.mind.models import LaneLease, Stimulus, Turn
from athena.mind.traces import trace_store
from athena.safety.models import Confirmation
from athena.tools import jobs
from athena.tools.models import DelegatedTask, Job, Work
from athena.upkeep.models import Chore, Operation
from athena.upkeep.operation_kinds import KINDS
from channels_app import outbox
from channels_app.models import Delivery
from personas import presence
from personas.models import Persona

UNCERTAIN = phrase("It was under way when the backup was taken.")


@transaction.atomic
def hold_still() -> None:
    LaneLease.objects.all().delete()
    Chore.objects.all().delete()
    Stimulus.objects.filter(turn=None).delete()
    Turn.objects.exclude(retry_at=None).update(retry_at=None)
    _end_jobs()
    for turn in Turn.objects.filter(state=Turn.State.RUNNING):
        trace_store.note_cut_off(turn)
        trace_store.close(turn, Turn.State.UNKNOWN, UNCERTAIN)
    held = Confirmation.objects.filter(state__in=[Confirmation.State.WAITING, Confirmation.State.CONFIRMED])
    held.update(state=Confirmation.State.LAPSED, decided_by="a restore")
    unsent = Delivery.objects.filter(state__in=[Delivery.State.WAITING, Delivery.State.CLAIMED])
    outbox.settle(unsent, state=Delivery.State.UNKNOWN, detail=UNCERTAIN)
    for persona_id in Persona.objects.values_list("pk", flat=True):
        controls.mute(persona_id)
        presence.change(persona_id, timers_are_paused=True)


def empty_redis() -> None:
    """Our caches and queues only: other installations may share the server."""
    with Redis.from_url(settings.REDIS_URL) as redis:
        for key in redis.scan_iter(f"{settings.CACHES['default']['KEY_PREFIX']}:*", count=1000):
            redis.unlink(key)


def _end_jobs() -> None:
    ending = {"state": Job.State.UNKNOWN, "error": UNCERTAIN, "holder": None, "finished_at": timezone.now()}
    for task in DelegatedTask.objects.filter(state__in=Job.OPEN):
        jobs.close_trace(task, Job.State.UNKNOWN, UNCERTAIN)
    for model in (DelegatedTask, Work):
        model.objects.filter(state__in=Job.OPEN).update(**ending)
    costly = [kind for kind, job in KINDS.items() if not job.is_repeatable]
    unfinished = Operation.objects.filter(kind__in=costly, state__in=[Operation.State.QUEUED, Operation.State.RUNNING])
    unfinished.update(state=Operation.State.UNKNOWN, request=None, error=UNCERTAIN, touched_at=timezone.now())
