"""`persona_task`, with which she hands work over and reads what came of it; and the worker's own `task_file`."""

from typing import Any, Literal

from pydantic import Field

from athena.core.language import localised, tr
from athena.core.text import clip, page_of
from athena.mind.hooks import hook
from athena.mind.life.plans import as_hers
from athena.mind.registry import Arguments, Result, Scene, Tool, Users
from athena.mind.traces.provenance import Seen
from athena.safety.rules import Level
from athena.tools import jobs
from athena.tools.delegation import archive
from athena.tools.models import DelegatedTask
from memory import store
from memory.audience import same_audience
from memory.consolidation import capacity
from memory.models import Episode
from personas.errors import Invalid

MOST_LISTED, MOST_FILES, LONGEST_NOTE = 10, 200, 2000
_ENDED = (
    "[[The task {{ cue.data.id }} that you handed over has ended: {{ cue.data.state | tr }}.]]"
    "{% if cue.text %} [[It was: {{ cue.text | clip(150) | quoted }}. Read it with persona_task, and pass it on.]]"
    "{% endif %}"
)


class TaskWish(Arguments):
    action: Literal["start", "list", "read", "retain", "cancel"]
    text: str = Field("", max_length=50_000, description="start: a whole brief. retain: what to remember.")
    id: int | None = Field(None, ge=0, lt=1 << 62)
    file: str | None = Field(None, max_length=200)
    offset: int = Field(0, ge=0)
    tools: list[str] | None = Field(None, description="Only to limit it.")


class FileWish(Arguments):
    name: str = Field(min_length=1, max_length=200)
    content: str | None = Field(None, description="Leave it out to read the file.")
    offset: int = Field(0, ge=0)


def persona_task(scene: Scene, wish: TaskWish) -> Result:
    if wish.action in ("start", "retain") and not wish.text.strip():
        raise Invalid(tr("This is required."), field="text")
    if wish.action == "start":
        task = archive.start(scene, wish.text.strip(), wish.tools)
        told = {"id": task.pk, "state": task.state, "note": tr("Carry on. You will be told when it ends.")}
        return Result(told, is_as_expected=True)
    seen = Seen()
    if wish.action == "list":
        tasks = list(jobs.visible(DelegatedTask, scene).defer("report")[:MOST_LISTED])
        for task in tasks:
            seen.add(task.brief)
        return Result({"tasks": [_card(task) for task in tasks]}, seen=seen)
    task = jobs.find(DelegatedTask, scene, wish.id)
    seen.add(task.brief, used=True)
    if wish.action == "cancel":
        jobs.cancel(task, by=scene)
        return Result({"cancelled": task.pk})
    if wish.action == "retain":
        return Result({"retained": _retain(scene, task, wish.text.strip())}, seen=seen)
    if task.is_open:  # what it has read so far may have a narrower audience than its brief
        return Result(_card(task), seen=seen)
    text = _file_of(task, wish.file) if wish.file else task.report
    files = list(task.files.values_list("name", flat=True))
    return Result(_card(task) | page_of(text, wish.offset) | {"files": files}, seen=seen)


def _card(task: DelegatedTask) -> dict[str, Any]:
    error = {"error": tr(task.error)} if task.error else {}
    return {"id": task.pk, "state": task.state, "brief": clip(task.brief.text, 60), **error}


def _file_of(task: DelegatedTask, name: str) -> str:
    text = task.files.filter(name=name).values_list("text", flat=True).first()
    if text is None:
        raise Invalid(tr("The task has no such file."), field="file")
    return text


def _retain(scene: Scene, task: DelegatedTask, text: str) -> int:
    if len(text) > LONGEST_NOTE:
        raise Invalid(tr("Keep at most {} characters.", LONGEST_NOTE), field="text")
    channels = same_audience(scene.channel).channel_ids if scene.channel else []
    before = capacity.stores(scene.persona.pk, channels, scene.options)
    sources = as_hers(scene, episode := Episode(summary=text, date=f"{scene.now():%Y-%m-%d}"))
    store.keep(episode, sources=sources["sources"], drawn_from=[*sources["drawn_from"], task.brief])
    capacity.check_room(before, capacity.stores(scene.persona.pk, channels, scene.options))
    return episode.pk


def task_file(scene: Scene, wish: FileWish) -> Result:
    task = DelegatedTask.objects.get(turn=scene.turn)
    if wish.content is None:
        return Result(page_of(_file_of(task, wish.name), wish.offset))
    if task.files.exclude(name=wish.name).count() >= MOST_FILES:
        raise Invalid(tr("A task holds at most {} files.", MOST_FILES))
    archive.grow(task, len(wish.content.encode()), scene.options)
    task.files.update_or_create(name=wish.name, defaults={"text": wish.content})
    return Result({"written": wish.name})


@hook
def tools() -> list[Tool]:
    return [
        Tool(
            "persona_task",
            "Hand long work to a worker. Later, read its report or a file.",
            TaskWish,
            persona_task,
            level=Level.SAFE,
            is_transactional=True,
            applies=lambda scene: scene.options.tasks_at_once > 0,
        ),
        Tool(
            "task_file",
            "Write or read a text file that is handed back with your report.",
            FileWish,
            task_file,
            level=Level.SAFE,
            is_transactional=True,
            users=Users.WORKER,
        ),
    ]


@hook
def stimulus_kinds() -> dict[str, str]:
    return {DelegatedTask.KIND: localised(_ENDED)}
