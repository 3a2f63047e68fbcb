"""What she means to do, and how she grows. Each is a memory too, with sources and an audience, and can be forgotten."""

from django.db import models
from django.db.models import Q
from django.utils.translation import gettext_lazy as _

from channels_app.models import Message, Person, Role
from memory.models.layers import Memory


class Timer(Memory):
    """Its text is her note, and its channel is where it fires."""

    KIND = Memory.Kind.TIMER

    class Purpose(models.TextChoices):
        REMINDER = "timer"
        ACTIVITY = "activity"  # it fires, in no channel, when she has finished
        REACH_OUT = "reach_out"
        FOLLOW_UP = "follow_up"  # noted when she thought back, and asked for by nobody

    purpose = models.CharField(max_length=12, choices=Purpose, default=Purpose.REMINDER)
    due_at = models.DateTimeField(null=True)  # None once it has fired for the last time
    repeat = models.CharField(max_length=100, blank=True, help_text="A cron line.")
    time_zone = models.CharField(max_length=64)
    role = models.CharField(max_length=8, choices=Role, blank=True, help_text="That of the turn that set it.")
    asker = models.ForeignKey(Person, models.SET_NULL, null=True, related_name="+", help_text="Whom she set it for.")

    class Meta:
        indexes = [models.Index(fields=["due_at"], condition=Q(due_at__isnull=False), name="timers_to_fire")]


class Doing(Memory):
    """A stretch of her day. It is one fact, the same in every chat."""

    KIND = Memory.Kind.DOING

    class State(models.TextChoices):
        FREE = "free", _("Free")
        BUSY = "busy", _("Busy")
        READING = "read", _("Reading up")
        ASLEEP = "sleep", _("Asleep")

    starts_at = models.DateTimeField()
    ends_at = models.DateTimeField(db_index=True)
    state = models.CharField(max_length=8, choices=State, default=State.FREE)
    has_begun = models.BooleanField(default=False)


class Goal(Memory):
    KIND = Memory.Kind.GOAL


class TaskBrief(Memory):
    """What she asked a worker to do. The task's whole archive shares its audience, and is forgotten with it."""

    KIND = Memory.Kind.TASK


class WorkBrief(Memory):
    """What a picture or video was to show. The work shares its audience, and is forgotten with it."""

    KIND = Memory.Kind.WORK


class DiaryEntry(Memory):
    KIND = Memory.Kind.DIARY

    class Meta:
        verbose_name_plural = "diary entries"


class Interest(Memory):
    KIND = Memory.Kind.INTEREST


class SoulProposal(Memory):
    """One passage of her soul that she would like to replace, or with no passage, something to add."""

    KIND = Memory.Kind.PROPOSAL

    class State(models.TextChoices):
        WAITING = "waiting"
        APPROVED = "approved"
        REJECTED = "rejected"

    old = models.TextField(blank=True)
    new = models.TextField(blank=True)
    reason = models.TextField()
    state = models.CharField(max_length=8, choices=State, default=State.WAITING)
    decided_by = models.TextField(blank=True)

    def wording(self) -> str:
        return f"{self.reason} ({self.old or '…'} → {self.new or '…'})"


class Mark(models.Model):
    """A message whose exchange moved her. She is reminded of it when she decides what to keep deeply."""

    message = models.OneToOneField(Message, models.CASCADE, primary_key=True, related_name="mark")
    feeling = models.CharField(max_length=40)

    def __str__(self) -> str:
        return self.feeling
