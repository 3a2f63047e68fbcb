from django.contrib.postgres.fields import ArrayField
from django.db import models

from personas.models import Persona

NEWCOMER = "user"


class Memory(models.Model):
    """What all layers of her memory share."""

    class Kind(models.TextChoices):
        EPISODE = "episode"
        RELATIONSHIP = "relationship"

    persona = models.ForeignKey(Persona, models.CASCADE, related_name="memories")
    kind = models.CharField(max_length=16, choices=Kind)
    text = models.TextField(help_text="The memory as she is shown it.")
    is_authored = models.BooleanField(default=False, help_text="It comes from her files.")
    created_at = models.DateTimeField(auto_now_add=True)
    updated_at = models.DateTimeField(auto_now=True)

    class Meta:
        verbose_name_plural = "memories"

    def __str__(self) -> str:
        return self.text[:80]


class Episode(Memory):
    key = models.TextField(blank=True)
    date = models.TextField(blank=True, help_text="As written: 2010-08-XX and prose are both dates.")
    summary = models.TextField()
    details = models.TextField(blank=True)
    emotions = ArrayField(models.TextField(), default=list, blank=True)


class Relationship(Memory):
    key = models.TextField(blank=True, help_text=f"`{NEWCOMER}` is where she starts with each new person.")
    name = models.TextField()
    first_met = models.TextField(blank=True)
    feeling = models.TextField(blank=True)
    closeness = models.PositiveSmallIntegerField(default=0)
    notes = ArrayField(models.TextField(), default=list, blank=True)
    history = models.JSONField(default=list, blank=True)

    class Meta:
        constraints = [models.CheckConstraint(condition=models.Q(closeness__lte=10), name="closeness_0_to_10")]
