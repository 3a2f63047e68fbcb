from dataclasses import dataclass, field
from datetime import datetime

from django.utils import timezone


@dataclass
class ErasurePlan:
    """Everything that one forgetting would erase, by id. Making a plan changes nothing, so it is also the preview."""

    persona_id: int
    asked_messages: set[int] = field(default_factory=set)
    asked_memories: set[int] = field(default_factory=set)
    channels: set[int] = field(default_factory=set)
    people: set[int] = field(default_factory=set)
    tombstones: set[str] = field(default_factory=set)
    may_return: bool = False  # the asked messages get no tombstones, so they can be imported again
    unknown_ids: list[str] = field(default_factory=list)

    # What goes with that.
    messages: set[int] = field(default_factory=set)
    memories: set[int] = field(default_factory=set)
    others: dict[str, set[int]] = field(default_factory=dict)  # what erasers found, by what the preview calls it
    terms: set[str] = field(default_factory=set)  # the telling words of what was asked for
    origins: set[int] = field(default_factory=set)  # the channels that it was learned in
    since: datetime = field(default_factory=timezone.now)  # nothing older can have drawn on it

    def size(self) -> int:
        return len(self.messages) + len(self.memories) + sum(map(len, self.others.values()))
