"""What she picks up from her groups and from reading. Each is a memory, with sources and an audience."""

from django.db import models

from channels_app.models import Attachment
from memory.models.layers import Memory


class Nickname(Memory):
    """A name that people have given her. It wakes her in its channel."""

    KIND = Memory.Kind.NICKNAME

    name = models.TextField()

    def wording(self) -> str:
        return self.name


class Slang(Memory):
    """A word or a running joke."""

    KIND = Memory.Kind.SLANG

    phrase = models.TextField()
    meaning = models.TextField()

    def wording(self) -> str:
        return f"{self.phrase}: {self.meaning}"


class StyleExample(Memory):
    """A line that shows how its channel talks."""

    KIND = Memory.Kind.STYLE


class StickerOffer(Memory):
    """A sticker that its channel uses often, offered to the operator for her library. Its text describes it."""

    KIND = Memory.Kind.STICKER

    attachment = models.ForeignKey(Attachment, models.SET_NULL, null=True, related_name="+")


class Note(Memory):
    """What she made of something that she read up on."""

    KIND = Memory.Kind.NOTE

    topic = models.TextField()
    body = models.TextField()
    links = models.JSONField(default=list)

    def wording(self) -> str:
        return " ".join([f"{self.topic}: {self.body}", *self.links])
