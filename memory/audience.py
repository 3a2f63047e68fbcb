"""Who may hear what. Every reader of memory goes through this file; nothing else decides it.

| Learned in              | May be shown in                            |
| a private chat          | private chats with that person             |
| a group marked members  | that group, and private chats with members |
| a group marked open     | anywhere                                   |
| her own files           | anywhere                                   |
| a document              | the chats chosen for it, or else anywhere  |

Nothing is copied onto a memory but the channels that it came from, so leaving a group, linking two identities or
changing a group's privacy takes effect at once.
"""

from dataclasses import dataclass
from typing import Any, TypeVar

from django.db.models import Model, QuerySet

from athena.core import sql
from channels_app.models import Channel
from memory.models.knowledge import DOCUMENT_ORIGINS

Row = TypeVar("Row", bound=Model)
_PEOPLE_IN_CHANNELS = "channels_app_membership JOIN channels_app_identity identity ON identity.id = identity_id"
# A private chat has one person, unless an import gave it more. It hears the channels that all of them are in.
_CHANNELS_HEARD = f"""
WITH people AS (SELECT DISTINCT person_id FROM {_PEOPLE_IN_CHANNELS} WHERE %(is_private)s AND channel_id = %(channel)s)
SELECT id FROM channels_app_channel WHERE persona_id = %(persona)s
AND (id = %(channel)s OR kind = 'group' AND privacy = 'open' OR id IN (
    SELECT channel_id FROM {_PEOPLE_IN_CHANNELS} WHERE person_id = ANY(ARRAY(SELECT * FROM people))
    GROUP BY channel_id HAVING count(DISTINCT person_id) = (SELECT count(*) FROM people)
)) UNION ALL
SELECT {DOCUMENT_ORIGINS} - id FROM memory_document WHERE persona_id = %(persona)s AND %(key)s = ANY(channels)
ORDER BY id
"""


def may_be_shown(table: str) -> str:
    """`Audience.narrow` for plain SQL. The statement is given the audience's `parameters`."""
    return f"{table}.persona_id = %(persona)s AND {table}.origins <@ %(audience)s::bigint[]"


@dataclass(frozen=True)
class Audience:
    persona_id: int
    channel_ids: list[int]  # whatever was learned in these may be shown. Limited documents are among them

    def narrow(self, rows: QuerySet[Row]) -> QuerySet[Row]:
        """Memories, index entries or turns, down to those that draw on nothing else."""
        return rows.filter(persona=self.persona_id, origins__contained_by=self.channel_ids)

    @property
    def parameters(self) -> dict[str, Any]:
        return {"persona": self.persona_id, "audience": self.channel_ids}


def audience_in(persona_id: int, channel: Channel | None, *, key: str = "") -> Audience:
    """With no channel, only what is open, and the documents for `key`: a chat in which nobody has written yet."""
    return ask_audience(persona_id, channel, key=key).get()


def ask_audience(persona_id: int, channel: Channel | None, *, key: str = "") -> sql.Pending[Audience]:
    return sql.query(
        _CHANNELS_HEARD,
        lambda rows: Audience(persona_id, sql.column(rows)),
        persona=persona_id,
        channel=channel and channel.pk,
        key=str(channel.key) if channel else key,
        is_private=channel is not None and channel.kind == Channel.Kind.PRIVATE,
    )


def same_audience(channel: Channel) -> Audience:
    """The channels whose material has exactly this channel's audience. They share capacities and consolidation."""
    heard = Channel.objects.filter(pk__in=audience_in(channel.persona_id, channel).channel_ids, kind=channel.kind)
    if channel.kind == Channel.Kind.PRIVATE:
        people = _people_in(channel)
        peers = [peer.pk for peer in heard if _people_in(peer) == people]
    else:
        peers = list(heard.values_list("pk", flat=True)) if channel.privacy == Channel.Privacy.OPEN else []
    return Audience(channel.persona_id, sorted({channel.pk, *peers}))


def _people_in(channel: Channel) -> set[int]:
    return set(channel.memberships.values_list("identity__person", flat=True))
