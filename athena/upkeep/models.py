import uuid

from django.db import models
from django.utils import timezone

from athena.core.fields import PhraseField, PhraseJSONField
from athena.core.leases import Leased
from athena.mind.models import ToolCall, Turn
from channels_app.models import Message, Person
from personas.models import Persona


class BundledPersona(models.Model):
    """Marks a bundled persona as installed, so that one the operator deleted does not come back."""

    slug = models.SlugField(primary_key=True)

    def __str__(self) -> str:
        return self.slug


class Operation(Leased):
    """Long work, with a durable receipt."""

    class State(models.TextChoices):
        QUEUED = "queued"
        RUNNING = "running"
        DONE = "done"
        FAILED = "failed"
        UNKNOWN = "unknown"

    id = models.UUIDField(primary_key=True, default=uuid.uuid4)
    persona = models.ForeignKey(Persona, models.CASCADE, related_name="+")
    kind = models.CharField(max_length=32)
    state = models.CharField(max_length=8, choices=State, default=State.QUEUED, db_index=True)
    request = models.JSONField(null=True)  # emptied at the end: it holds messages, or says what was forgotten
    progress = PhraseField(blank=True)
    result = PhraseJSONField(default=dict)
    error = PhraseField(blank=True)
    attempts = models.PositiveSmallIntegerField(default=0)
    created_at = models.DateTimeField(auto_now_add=True)
    touched_at = models.DateTimeField(auto_now_add=True)

    class Meta:
        ordering = ["-created_at"]

    def __str__(self) -> str:
        return f"{self.kind} {self.id}"


class Chore(Leased):
    """The receipt of a backup or a validation. Unlike an operation it belongs to no persona."""

    class Kind(models.TextChoices):
        BACKUP = "backup"
        VALIDATION = "validation"

    class State(models.TextChoices):
        QUEUED = "queued"
        RUNNING = "running"
        DONE = "done"
        FAILED = "failed"

    OPEN = (State.QUEUED, State.RUNNING)

    kind = models.CharField(max_length=16, choices=Kind)
    is_scheduled = models.BooleanField(default=False)
    with_secrets = models.BooleanField(default=False)
    state = models.CharField(max_length=8, choices=State, default=State.QUEUED)
    progress = PhraseField(blank=True)
    result = PhraseJSONField(default=dict)
    error = PhraseField(blank=True)
    created_at = models.DateTimeField(auto_now_add=True)
    touched_at = models.DateTimeField(auto_now_add=True)

    class Meta:
        ordering = ["-id"]
        constraints = [
            models.UniqueConstraint(
                fields=["kind"], condition=models.Q(state__in=["queued", "running"]), name="one_open_chore"
            )
        ]

    def __str__(self) -> str:
        return f"{self.kind} {self.pk}"

    @property
    def is_open(self) -> bool:
        return self.state in self.OPEN


class RevokedToken(models.Model):
    """Keeps a restore from bringing a token back."""

    digest = models.CharField(max_length=64, primary_key=True)

    def __str__(self) -> str:
        return self.digest


class RestoreLedger(models.Model):
    """One row, which backups/ledger.py reads and writes."""

    content = models.JSONField()

    def __str__(self) -> str:
        return "What the next restore must know"


class AuditEntry(models.Model):
    """A change made over REST or by a command. The console's are in the admin's own log, which needs an account."""

    class Way(models.TextChoices):
        REST = "rest"
        COMMAND = "command"

    time = models.DateTimeField(default=timezone.now, db_index=True)
    way = models.CharField(max_length=8, choices=Way)
    actor = models.TextField()  # a token's name, or an account of the machine
    persona = models.TextField(blank=True)  # her slug, which outlasts her
    action = models.TextField()
    detail = models.TextField(blank=True)

    class Meta:
        verbose_name_plural = "audit entries"

    def __str__(self) -> str:
        return self.action


class PrunedDelivery(models.Model):
    """What is left of a receipt: the id that may be quoted, and the call by which forgetting finds her message."""

    id = models.UUIDField(primary_key=True)
    message = models.OneToOneField(Message, models.CASCADE, related_name="pruned_delivery")
    tool_call = models.ForeignKey(ToolCall, models.SET_NULL, null=True, related_name="+")

    def __str__(self) -> str:
        return f"Pruned delivery {self.pk}"


class PrunedTurn(models.Model):
    """Marks a turn whose trace is gone. Its row stays, because forgetting finds her replies by what it saw."""

    turn = models.OneToOneField(Turn, models.CASCADE, primary_key=True, related_name="pruned")

    def __str__(self) -> str:
        return f"Pruned turn {self.pk}"


class Alert(models.Model):
    """Something that needs the operator, of which an owner has been told. It goes once its cause has."""

    owner = models.ForeignKey(Person, models.CASCADE, related_name="+")
    cause = models.CharField(max_length=200)
    seen_at = models.DateTimeField(help_text="When the cause was last there.")

    def __str__(self) -> str:
        return self.cause
