"""Narrowing a search to a person, a chat or a time. It only ever narrows what the audience may see."""

from dataclasses import dataclass
from datetime import datetime
from typing import Any

# For a statement that calls its table `entry`, and is given `Within.parameters`.
IS_WITHIN = """(
    (NOT %(is_by_person)s OR entry.speaker = ANY(%(speakers)s::bigint[])
        OR entry.memory_id IN (SELECT id FROM memory_memory WHERE person_id = %(about)s))
    AND (%(in_chat)s::bigint IS NULL OR entry.channel_id = %(in_chat)s)
    AND entry.time >= %(from_time)s::timestamptz AND entry.time < %(to_time)s::timestamptz
)"""


@dataclass(frozen=True)
class Within:
    speakers: tuple[int, ...] | None = None  # identities, or HERSELF
    person_id: int | None = None  # theirs; memories of this person count as well
    channel_id: int | None = None
    since: datetime | None = None
    until: datetime | None = None

    @property
    def parameters(self) -> dict[str, Any]:
        return {
            "is_by_person": self.speakers is not None,
            "speakers": list(self.speakers or ()),
            "about": self.person_id,
            "in_chat": self.channel_id,
            "from_time": self.since.isoformat() if self.since else "-infinity",
            "to_time": self.until.isoformat() if self.until else "infinity",
        }
