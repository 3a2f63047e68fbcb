"""The life of a task or a work: stored, claimed once under a lease, and ended with a stimulus."""

import logging
from collections.abc import Callable
from datetime import timedelta
from typing import Any, TypeVar

from django.db import Error, transaction
from django.db.models import QuerySet
from django.utils import timezone

from athena.core import leases
from athena.core.language import tr, tr_phrase
from athena.core.leases import Lease, LeaseLost
from athena.core.phrases import phrase
from athena.core.queue import enqueue
from athena.core.text import storable
from athena.llm import budgets
from athena.llm.budgets import Payer
from athena.mind import stimuli
from athena.mind.life.plans import as_hers
from athena.mind.models import Stimulus, Turn
from athena.mind.registry import Scene
from athena.mind.traces import trace_store
from athena.safety.models import Confirmation
from athena.tools.models import DelegatedTask, Job, Work
from channels_app import events
from channels_app.models import Message
from memory import store
from memory.locks import hold_off_forgetting
from memory.models import Memory
from personas.errors import AthenaError, Conflict, Invalid, OutcomeUnknown

State = Job.State
AnyJob = TypeVar("AnyJob", DelegatedTask, Work)
_CUT_OFF = phrase("Its worker stopped before it finished, so it is not repeated.")
logger = logging.getLogger(__name__)


def queue(job: AnyJob, scene: Scene, brief: Memory) -> AnyJob:
    store.keep(brief, **as_hers(scene, brief))
    job.persona, job.brief, job.role, job.asker = (
        scene.persona,
        brief,
        scene.turn.role,
        scene.turn.requester or scene.asker,
    )
    job.save()
    _announce(job)
    transaction.on_commit(lambda: _enqueue(job))
    return job


def visible(model: type[AnyJob], scene: Scene) -> QuerySet[AnyJob]:
    return model.objects.filter(brief__in=scene.audience().narrow(Memory.objects.all())).select_related("brief")


def find(model: type[AnyJob], scene: Scene, pk: int | None) -> AnyJob:
    job = visible(model, scene).filter(pk=pk or 0).first()
    if job is None:
        raise Invalid(tr("You have none with this id."), field="id")
    return job


def run(model: type[AnyJob], pk: int, work: Callable[[AnyJob, Lease], dict[str, Any]]) -> None:
    """`work` returns the fields to end it with."""
    if (held := leases.take(model.objects.filter(state=State.QUEUED), pk, state=State.RUNNING)) is None:
        return
    job = held.row().select_related("persona", "brief__channel", "asker").first()
    if job is None:
        return
    _announce(job)
    try:
        with leases.renewed(held), budgets.paid_by([Payer(job.asker_id, job.role)]):
            ending = {"state": State.DONE, **work(job, held)}
    except LeaseLost:
        return  # cancelled or forgotten; otherwise the sweep ends it
    except Error:
        raise
    except AthenaError as error:
        ending = {"state": State.UNKNOWN if isinstance(error, OutcomeUnknown) else State.FAILED, "error": str(error)}
    except Exception as error:
        logger.exception("The %s failed", job)
        ending = {"state": State.UNKNOWN, "error": f"An internal error ({type(error).__name__}). The log has more."}
    _end(job, held.row(), **ending)


def cancel(job: DelegatedTask | Work, *, by: Scene | None = None) -> None:
    """With no scene it is an operator's doing, of which she is told."""
    if by and not (by.speaks_for_all_chats or _is_theirs(job, by)):
        raise Conflict(tr("It was asked for by someone else, and this person cannot call it off."))
    row = type(job).objects.filter(pk=job.pk, state__in=Job.OPEN)
    if not _end(job, row, tells_her=by is None, state=State.CANCELLED):
        raise Conflict(tr_phrase("It has already ended."))


def _is_theirs(job: DelegatedTask | Work, scene: Scene) -> bool:
    return scene.askers() == [job.asker] if job.asker else job.brief.channel == scene.channel


@transaction.atomic
def delete(job: DelegatedTask | Work) -> None:
    if type(job).objects.select_for_update().filter(pk=job.pk, state__in=Job.OPEN).exists():
        raise Conflict(tr_phrase("It has not ended. Cancel it first."))
    if isinstance(job, DelegatedTask) and job.turn:
        trace_store.delete(Turn.objects.filter(pk=job.turn.pk))
    Stimulus.objects.filter(Stimulus.IS_OWED, memory=job.brief_id).delete()
    store.discard(job.persona_id, [job.brief_id])


def sweep() -> None:
    for model in (DelegatedTask, Work):
        unheld: QuerySet[Any] = model.objects.filter(leases.is_free(), state=State.RUNNING)
        for job in unheld:
            if getattr(job, "ticket", ""):  # asking after it costs nothing
                unheld.filter(pk=job.pk).update(state=State.QUEUED, holder=None)
            else:
                _end(job, unheld.filter(pk=job.pk), state=State.UNKNOWN, error=_CUT_OFF)
        for job in model.objects.filter(state=State.QUEUED, created_at__lt=timezone.now() - timedelta(seconds=3)):
            _enqueue(job)


@transaction.atomic
def _end(job: DelegatedTask | Work, row: QuerySet[Any], *, tells_her: bool = True, **fields: Any) -> bool:
    hold_off_forgetting(job.persona_id)
    fields["error"] = storable(fields.get("error", ""))
    if not row.update(holder=None, expires_at=None, finished_at=timezone.now(), **fields):
        return False
    if isinstance(job, DelegatedTask):
        close_trace(job, fields["state"], fields["error"])
    if tells_her and not getattr(job, "is_ordered", False):
        told = Stimulus(channel_id=job.brief.channel_id, kind=job.KIND, memory=job.brief, role=job.role)
        told.asker_id = row.model.objects.values_list("asker", flat=True).get(pk=job.pk)
        told.data = {"id": job.pk, "state": fields["state"]}
        stimuli.raise_stimulus(job.persona_id, told)
    _announce(job)
    return True


def close_trace(task: DelegatedTask, state: str, error: str = "") -> None:
    """The task then has the audience and the sources of all that its worker read."""
    if (turn := Turn.objects.filter(task=task).first()) is None:
        return
    Memory.objects.filter(pk=task.brief_id).update(origins=turn.origins)
    if brief := Memory.objects.filter(pk=task.brief_id).first():
        brief.sources.add(*Message.objects.filter(memories__in=turn.seen_memories).values_list("pk", flat=True))
    trace_store.note_cut_off(turn)
    held = Confirmation.objects.filter(tool_calls__turn=turn, state=Confirmation.State.WAITING)
    held.update(state=Confirmation.State.LAPSED, decided_by="the task's end")
    trace_store.close(
        turn, *((Turn.State.FAILED, phrase("It was cancelled.")) if state == State.CANCELLED else (state, error))
    )


def _announce(job: Job) -> None:
    events.record(job.KIND, job.persona_id, job.pk)


def _enqueue(job: Job) -> None:
    """On the turns' queue: a job mostly waits, and a few would fill the background's threads."""
    enqueue(f"athena.tools.tasks.run_{job.KIND}", [job.pk], expires=30)
