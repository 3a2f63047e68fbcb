"""Which messages, memories and earlier turns a turn was shown."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field, fields
from typing import Any

from django.db import transaction

from athena.core import sql
from athena.core.language import tr
from athena.core.leases import LeaseLost
from athena.core.rows import update
from athena.mind.models import Turn
from athena.safety.models import Confirmation
from channels_app.models import Message
from memory.locks import hold_off_forgetting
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
            # Not a document, or deleting one would hide every reminder that was set while it was in view.
            self.origins.update(each for each in item.origins if each > 0)


_NAMES = [each.name for each in fields(Seen)]
_MUST_BE_THERE = ("seen_messages", "seen_memories", "seen_turns")
_STILL_THERE = """
SELECT FROM channels_app_message WHERE id = ANY(%(seen_messages)s) UNION ALL
SELECT FROM memory_memory WHERE id = ANY(%(seen_memories)s) UNION ALL
SELECT FROM mind_turn WHERE id = ANY(%(seen_turns)s) AND NOT is_scrubbed
"""


def note(turn: Turn, seen: Seen) -> None:
    """Under the turn's lease. What was forgotten between being read and being noted must go no further."""
    new: dict[str, Any] = {name: list(getattr(seen, name).difference(getattr(turn, name))) for name in _MUST_BE_THERE}
    if count := sum(map(len, new.values())):
        sql.require(_STILL_THERE, LeaseLost, at_least=count, **new)
    _add(turn, seen)


def _add(turn: Turn, seen: Seen) -> None:
    grown = {name: sorted({*getattr(turn, name), *getattr(seen, name)}) for name in _NAMES}
    if any(ids != getattr(turn, name) for name, ids in grown.items()):
        update(turn, **grown)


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
            raise Conflict(tr("Something that this drew on has been forgotten."))
        yield
