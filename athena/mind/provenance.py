"""Which messages, memories and earlier turns a turn was shown."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field, fields
from typing import Any

from django.db import transaction

from athena.mind.leases import LeaseLost
from athena.mind.models import Turn
from athena.safety.models import Confirmation
from channels_app.models import Message
from memory.guard import hold_off_forgetting
from memory.models import Memory
from personas.errors import Conflict


@dataclass
class Seen:
    """The fields are those of a Turn."""

    seen_messages: set[int] = field(default_factory=set)
    seen_memories: set[int] = field(default_factory=set)
    seen_turns: set[int] = field(default_factory=set)
    used_messages: set[int] = field(default_factory=set)
    used_memories: set[int] = field(default_factory=set)
    origins: set[int] = field(default_factory=set)

    def add(self, item: Message | Memory, *, used: bool = False) -> None:
        """`used`: it was put before her for this turn's sake, and is not just background."""
        if isinstance(item, Message):
            self.seen_messages.add(item.pk)
            self.used_messages.update([item.pk] * used)
            self.origins.add(item.channel_id)
        else:
            self.seen_memories.add(item.pk)
            self.used_memories.update([item.pk] * used)
            self.origins.update(item.origins)


_NAMES = [each.name for each in fields(Seen)]


def note(turn: Turn, seen: Seen) -> None:
    """Under the turn's lease. What was forgotten between being read and being noted must go no further."""
    rows: dict[str, Any] = {
        "seen_messages": Message.objects,
        "seen_memories": Memory.objects,
        "seen_turns": Turn.objects.filter(is_scrubbed=False),
    }
    for name, existing in rows.items():
        new = getattr(seen, name).difference(getattr(turn, name))
        if new and existing.filter(pk__in=new).count() < len(new):
            raise LeaseLost
    _add(turn, seen)


def _add(turn: Turn, seen: Seen) -> None:
    grown = {name: sorted({*getattr(turn, name), *getattr(seen, name)}) for name in _NAMES}
    if changed := {name: ids for name, ids in grown.items() if ids != getattr(turn, name)}:
        Turn.objects.filter(pk=turn.pk).update(**changed)
        vars(turn).update(changed)


def inherit(turn: Turn, confirmation: Confirmation) -> None:
    """A held call's arguments were written with all that the asking turn had before it."""
    if asking := Turn.objects.filter(tool_calls__confirmation=confirmation).order_by("pk").first():
        _add(turn, Seen(**{name: set(getattr(asking, name)) for name in _NAMES}))


@contextmanager
def still_current(turn: Turn) -> Iterator[None]:
    """For a tool that stores derived text: either a forgetting comes later and finds it, or it is not stored."""
    with transaction.atomic():
        hold_off_forgetting(turn.persona_id)
        if Turn.objects.filter(pk=turn.pk, is_scrubbed=True).exists():
            raise Conflict("Something that this drew on has been forgotten.")
        yield
