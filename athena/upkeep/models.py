import uuid

from django.db import models

from personas.models import Persona


class BundledPersona(models.Model):
    """Marks a bundled persona as installed, so that one the operator deleted does not come back."""

    slug = models.SlugField(primary_key=True)

    def __str__(self) -> str:
        return self.slug


class Operation(models.Model):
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
    progress = models.TextField(blank=True)
    result = models.JSONField(default=dict)
    error = models.TextField(blank=True)
    attempts = models.PositiveSmallIntegerField(default=0)
    created_at = models.DateTimeField(auto_now_add=True)
    touched_at = models.DateTimeField(auto_now_add=True)

    class Meta:
        ordering = ["-created_at"]

    def __str__(self) -> str:
        return f"{self.kind} {self.id}"
