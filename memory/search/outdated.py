"""Which messages said something that has been corrected since, as far as an audience may know."""

from dataclasses import dataclass

from athena.core import sql
from athena.core.rows import Columns
from channels_app.models import Message
from memory.audience import Audience, may_be_shown
from memory.models import Fact

_FACT, _MESSAGE = Columns(Fact, "channel"), Columns(Message, "channel")
_SHOWN = f"SELECT FROM memory_memory memory WHERE {may_be_shown('memory')} AND memory.id ="
# A fact may have been superseded several times. It inherits the sources of what it replaces, so its latest is its own.
_CORRECTED = f"""
WITH RECURSIVE later AS (
    SELECT message_id AS line, true_until AS until, superseded_by_id AS id FROM memory_memory_sources,
    LATERAL (SELECT * FROM memory_fact WHERE memory_ptr_id = memory_id OFFSET 0) old
    WHERE message_id = ANY(%(ids)s) AND EXISTS ({_SHOWN} superseded_by_id) AND EXISTS ({_SHOWN} memory_ptr_id)
    UNION SELECT line, until, superseded_by_id FROM later JOIN memory_fact ON memory_ptr_id = later.id
    WHERE EXISTS ({_SHOWN} superseded_by_id)
), corrected AS (
    SELECT later.*, (
        SELECT entry.message_id FROM memory_memory_sources source JOIN memory_entry entry USING (message_id)
        WHERE source.memory_id = later.id AND {may_be_shown("entry")} ORDER BY time DESC, message_id DESC LIMIT 1
    ) AS source FROM later JOIN memory_fact ON memory_ptr_id = later.id WHERE NOT EXISTS ({_SHOWN} superseded_by_id)
)
"""
_FACTS = f"""{_CORRECTED}
SELECT {_FACT}, line, until, source FROM corrected JOIN memory_fact fact ON memory_ptr_id = corrected.id
JOIN memory_memory memory ON memory.id = corrected.id
LEFT JOIN channels_app_channel channel ON channel.id = memory.channel_id ORDER BY memory.id
"""
_SOURCES = f"""{_CORRECTED}
SELECT {_MESSAGE} FROM corrected JOIN channels_app_message message ON message.id = source
JOIN channels_app_channel channel ON channel.id = channel_id
"""


@dataclass(frozen=True)
class Correction:
    fact: Fact  # what holds now
    source: Message | None
    until: str  # when the old line stopped being true


def ask_corrections(
    message_ids: list[int], audience: Audience, *, with_sources: bool = False
) -> sql.Pending[dict[int, list[Correction]]]:
    """By the id of the outdated message."""
    asked = {"ids": message_ids, **audience.parameters}
    facts = sql.query(_FACTS, list, **asked) if message_ids else sql.Pending(list)
    sources = sql.query(_SOURCES, _MESSAGE.all, **asked) if message_ids and with_sources else sql.Pending(list)

    def by_message() -> dict[int, list[Correction]]:
        found: dict[int, list[Correction]] = {}
        said = {each.pk: each for each in sources.get()}
        for fact, (*_, line, until, source) in zip(_FACT.all(facts.get()), facts.get(), strict=True):
            # "I have moved from Porto to Oslo" is behind both facts, and is still true.
            if source != line:
                found.setdefault(line, []).append(Correction(fact, said.get(source), str(until or "it was superseded")))
        return found

    return sql.Pending(by_message)
