"""Documents that the operator has given her."""

from django.contrib.postgres.fields import ArrayField
from django.db import models

from memory.models.layers import Memory
from personas.models import Persona

# A document that is limited to some chats is an origin, as a channel is. Its number is this less its id.
DOCUMENT_ORIGINS = -(1 << 40)


class Document(models.Model):
    persona = models.ForeignKey(Persona, models.CASCADE, related_name="documents")
    name = models.CharField(max_length=200)
    channels = ArrayField(models.TextField(), null=True, help_text="The keys of the only chats that may see it.")
    operation = models.UUIDField(null=True, help_text="That of its latest upload.")
    created_at = models.DateTimeField(auto_now_add=True)

    class Meta:
        constraints = [models.UniqueConstraint(fields=["persona", "name"], name="one_document_per_name")]

    def __str__(self) -> str:
        return self.name

    @property
    def origins(self) -> list[int]:
        return [] if self.channels is None else [DOCUMENT_ORIGINS - self.pk]


class Passage(Memory):
    """Its text opens with its source: the document's name, and the heading or page."""

    KIND = Memory.Kind.PASSAGE

    document = models.ForeignKey(Document, models.CASCADE, related_name="passages")
