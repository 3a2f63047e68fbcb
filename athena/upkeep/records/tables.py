"""Which rows move with what she has learned. Column names are part of the format: see docs/stored-data.md."""

from dataclasses import dataclass, field
from functools import cached_property
from typing import Any

from django.db.models import Field, Model, Q, QuerySet

from athena.mind.models import AttentionFit, AttentionMark, Nap, StopRequest, Switch
from athena.tools.models import DelegatedTask, TaskFile
from channels_app.models import Attachment, Channel, Delivery, Identity, Membership, Message, Person, Tombstone
from memory.models import LAYERS, Cursor, Mark, Memory
from personas.models import Persona

# A passage moves with its document. The others point at files and pictures, which stay behind.
_KINDS_THAT_STAY = (Memory.Kind.PASSAGE, Memory.Kind.FILE, Memory.Kind.WORK, Memory.Kind.STICKER)
_NEVER_SAID = (Delivery.State.WAITING, Delivery.State.FAILED, Delivery.State.CANCELLED)
_LEASE = ("holder", "expires_at")


@dataclass(frozen=True)
class Table:
    name: str
    model: type[Model]
    owner: str  # the lookup that leads to her
    without: tuple[str, ...] = ()  # fields that mean something only in this installation
    only: Q = field(default_factory=Q)

    @cached_property
    def fields(self) -> list["Field[Any, Any]"]:
        return [each for each in self.model._meta.local_concrete_fields if each.name not in ("persona", *self.without)]

    def rows_of(self, persona: Persona) -> QuerySet[Model]:
        return self.model._base_manager.filter(self.only, **{self.owner: persona}).order_by("pk")


# Each comes after those that it points at.
TABLES = [
    Table("chats", Channel, "persona", without=("endpoint",)),
    Table("people", Person, "persona"),
    Table("identities", Identity, "persona"),
    Table("memberships", Membership, "channel__persona"),
    Table("messages", Message, "channel__persona", ("encrypted_context",), ~Q(delivery__state__in=_NEVER_SAID)),
    Table("attachments", Attachment, "message__channel__persona", without=("content", "media_type")),
    Table("forgotten", Tombstone, "persona"),
    Table("memories", Memory, "persona", only=Q(is_authored=False) & ~Q(kind__in=_KINDS_THAT_STAY)),
    *(
        Table(f"memories-{kind}", layer, "persona", only=Q(is_authored=False))
        for kind, layer in LAYERS.items()
        if kind not in _KINDS_THAT_STAY
    ),
    Table("memory-sources", Memory.sources.through, "memory__persona"),
    Table("marks", Mark, "message__channel__persona"),
    Table("cursors", Cursor, "channel__persona", without=_LEASE),
    Table("tasks", DelegatedTask, "persona", (*_LEASE, "turn"), ~Q(state__in=DelegatedTask.OPEN)),
    Table("task-files", TaskFile, "task__persona"),
    Table("stop-requests", StopRequest, "person__persona"),
    Table("naps", Nap, "channel__persona"),
    Table("attention-marks", AttentionMark, "message__channel__persona"),
    Table("attention-fits", AttentionFit, "channel__persona"),
    Table("switches", Switch, "persona", only=Q(channel__isnull=False, is_on=False)),
]
