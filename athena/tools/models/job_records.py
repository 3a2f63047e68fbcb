"""Work that goes on after the turn that asked for it."""

from typing import ClassVar

from django.contrib.postgres.fields import ArrayField
from django.db import models
from django.db.models import Q

from athena.core.fields import PhraseField
from athena.core.leases import Leased
from athena.llm.models import ServiceKind
from athena.mind.models import Turn
from athena.tools.models.equipment import Appearance
from channels_app.models import Delivery, Person, Role
from memory.models import Memory
from personas.models import Persona


class Job(Leased):
    KIND: ClassVar[str]  # of its events, and of the stimulus that tells her of its end

    class State(models.TextChoices):
        QUEUED = "queued"
        RUNNING = "running"
        DONE = "done"
        FAILED = "failed"
        CANCELLED = "cancelled"
        UNKNOWN = "unknown"

    OPEN = (State.QUEUED, State.RUNNING)

    persona = models.ForeignKey(Persona, models.CASCADE, related_name="+")
    brief = models.OneToOneField(Memory, models.CASCADE, related_name="+")  # its words, channel, sources and audience
    role = models.CharField(max_length=8, choices=Role, blank=True, help_text="That of the turn that asked for it.")
    asker = models.ForeignKey(Person, models.CASCADE, null=True, related_name="+")
    state = models.CharField(max_length=12, choices=State, default=State.QUEUED)
    error = PhraseField(blank=True)
    size = models.PositiveBigIntegerField(default=0, help_text="In bytes.")
    created_at = models.DateTimeField(auto_now_add=True)
    finished_at = models.DateTimeField(null=True)

    class Meta:
        abstract = True
        ordering = ["-id"]
        indexes = [models.Index(fields=["state"], condition=Q(state__in=["queued", "running"]), name="open_%(class)s")]

    def __str__(self) -> str:
        return f"{self.KIND} {self.pk}"

    @property
    def is_open(self) -> bool:
        return self.state in self.OPEN


class DelegatedTask(Job):
    KIND = "task"
    tools = ArrayField(models.TextField(), null=True, help_text="If she narrowed them.")
    turn = models.OneToOneField(Turn, models.SET_NULL, null=True, related_name="task", help_text="The worker's trace.")
    report = models.TextField(blank=True)


class TaskFile(models.Model):
    task = models.ForeignKey(DelegatedTask, models.CASCADE, related_name="files")
    name = models.CharField(max_length=200)
    text = models.TextField()

    class Meta:
        ordering = ["name"]
        constraints = [models.UniqueConstraint(fields=["task", "name"], name="one_task_file_per_name")]

    def __str__(self) -> str:
        return self.name


class Work(Job):
    """A picture or a video. Its state is the receipt for making it, and its deliveries are those for sending it."""

    KIND = "work"
    kind = models.CharField(
        max_length=16, choices=[(each.value, each.label) for each in (ServiceKind.IMAGE, ServiceKind.VIDEO)]
    )
    shows_her = models.BooleanField(default=False)
    appearance = models.ForeignKey(Appearance, models.SET_NULL, null=True, related_name="+")
    is_ordered = models.BooleanField(default=False, help_text="By an operator, so she is not told of it.")
    ticket = models.TextField(blank=True, help_text="The service's id for it, with which it can be asked after.")
    content = models.BinaryField(null=True)
    media_type = models.CharField(max_length=100, blank=True)
    sha256 = models.CharField(max_length=64, blank=True)
    deliveries = models.ManyToManyField(Delivery, related_name="works")
