"""The search index over messages and memories."""

from django.contrib.postgres.fields import ArrayField
from django.contrib.postgres.indexes import GinIndex
from django.db import models
from django.db.models import Q
from pgvector.django import HalfVectorField

from athena.core.fields import PhraseField
from athena.core.leases import Leased
from channels_app.models import Channel, Message
from memory.models.layers import Memory
from personas.models import Persona


class Entry(models.Model):
    persona = models.ForeignKey(Persona, models.CASCADE, related_name="+", db_index=False)
    channel = models.ForeignKey(Channel, models.CASCADE, null=True, related_name="+", db_index=False)
    message = models.OneToOneField(Message, models.CASCADE, null=True, related_name="entry")
    memory = models.OneToOneField(Memory, models.CASCADE, null=True, related_name="entry")
    kind = models.CharField(max_length=16)
    origins = ArrayField(models.BigIntegerField())
    speaker = models.BigIntegerField(null=True)  # an identity's id; 0 is the persona herself
    time = models.DateTimeField()
    # Consecutive within a sitting, which starts on a multiple of SITTING. Memories have none.
    place = models.BigIntegerField(null=True)
    # Each term hashed with its channel, so that a search reads only the lists of channels that it may see.
    keys = ArrayField(models.BigIntegerField())
    traits = models.PositiveSmallIntegerField(default=0)
    about_first = models.DateField(null=True)  # the days that its text speaks of
    about_last = models.DateField(null=True)

    class Meta:
        verbose_name_plural = "entries"
        indexes = [
            GinIndex(fields=["keys"], fastupdate=False, name="entries_by_key"),
            models.Index(fields=["channel", "place"], name="entries_in_order"),
            models.Index(fields=["channel", "time"], name="entries_in_time"),
        ]

    def __str__(self) -> str:
        return f"{self.kind} entry {self.pk}"


class Term(models.Model):
    """How many entries hold a key. Knowing this first lets a search skip the lists that are too long to read."""

    key = models.BigIntegerField(primary_key=True)
    persona = models.ForeignKey(Persona, models.CASCADE, related_name="+", db_index=False)
    count = models.IntegerField()

    def __str__(self) -> str:
        return f"{self.key}: {self.count}"


class Vector(models.Model):
    """Apart from its entry, so that embedding does not rewrite the keyword index. Each width has an HNSW index."""

    entry = models.OneToOneField(Entry, models.CASCADE, primary_key=True, related_name="vector")
    persona = models.ForeignKey(Persona, models.CASCADE, related_name="+", db_index=False)
    scope = models.BigIntegerField(db_index=True)
    embedding = HalfVectorField(null=True)

    class Meta:
        indexes = [models.Index(fields=["persona", "entry"], condition=Q(embedding=None), name="vectors_to_make")]

    def __str__(self) -> str:
        return f"Vector {self.pk}"


class VectorSpace(Leased):
    """Which embedder her stored vectors come from, and how making them is going."""

    persona = models.OneToOneField(Persona, models.CASCADE, primary_key=True, related_name="vector_space")
    embedder = models.TextField(blank=True)
    width = models.PositiveIntegerField(default=0)
    note = PhraseField(blank=True)
    error = PhraseField(blank=True)
    failures = models.PositiveIntegerField(default=0)
    retry_at = models.DateTimeField(null=True)

    def __str__(self) -> str:
        return f"{self.embedder} ({self.width})"
