"""The task archive. Nothing in it is ever dropped to make room."""

from django.db import transaction
from django.db.models import Count, F, Q, Sum

from athena.core.database import lock_until_commit
from athena.core.language import tr
from athena.mind.registry import Scene
from athena.mind.traces.eraser import TURNS
from athena.tools import jobs
from athena.tools.models import DelegatedTask, Job
from memory.forgetting.erasers import Eraser
from memory.forgetting.plan import ErasurePlan
from memory.models import TaskBrief
from personas.errors import Conflict
from personas.options import Options

_CLEAR = "An operator must delete old tasks, or raise the capacity."


def fullness(persona_id: int) -> dict[str, int]:
    tasks = DelegatedTask.objects.filter(persona=persona_id)
    return tasks.aggregate(
        count=Count("pk"), open=Count("pk", filter=Q(state__in=Job.OPEN)), bytes=Sum("size", default=0)
    )


@transaction.atomic
def start(scene: Scene, brief: str, tools: list[str] | None) -> DelegatedTask:
    lock_until_commit(f"tasks {scene.persona.pk}")
    options, used = scene.options, fullness(scene.persona.pk)
    if used["open"] >= options.tasks_at_once:
        raise Conflict(tr("{} tasks are running, which is all that may. Wait for one, or cancel it.", used["open"]))
    if used["count"] >= options.task_capacity:
        raise Conflict(tr("The task archive is full: it holds {} tasks. {}", options.task_capacity, tr(_CLEAR)))
    task = jobs.queue(DelegatedTask(tools=tools), scene, TaskBrief(text=brief))
    grow(task, len(brief.encode()), options)
    return task


@transaction.atomic
def grow(task: DelegatedTask, size: int, options: Options) -> None:
    """Called before that many bytes are stored."""
    row = DelegatedTask.objects.filter(pk=task.pk)
    if not row.filter(size__lte=(options.task_mib << 20) - size).update(size=F("size") + size):
        raise Conflict(tr("This task's archive is full: one task may hold {} MiB.", options.task_mib))
    if fullness(task.persona_id)["bytes"] > options.task_archive_mib << 20:
        raise Conflict(tr("The task archive is full: it holds {} MiB. {}", options.task_archive_mib, tr(_CLEAR)))


class TaskEraser(Eraser):
    """A task goes with its brief, and also if its worker was shown anything that is forgotten."""

    def halt(self, persona_id: int) -> None:
        list(DelegatedTask.objects.filter(persona=persona_id, state__in=Job.OPEN).select_for_update().order_by("pk"))

    def extend(self, plan: ErasurePlan) -> None:
        tainted = DelegatedTask.objects.filter(turn__in=plan.others.get(TURNS, ()))
        plan.memories.update(tainted.values_list("brief", flat=True))

    def erase(self, plan: ErasurePlan) -> None:
        for task in DelegatedTask.objects.filter(brief__in=plan.memories, state=Job.State.RUNNING).exclude(turn=None):
            jobs.close_trace(task, Job.State.CANCELLED)
