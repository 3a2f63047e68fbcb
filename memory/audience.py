"""Who may hear what. Every reader of memory goes through this file; nothing else decides it.

| Learned in              | May be shown in                            |
| a private chat          | private chats with that person             |
| a group marked members  | that group, and private chats with members |
| a group marked open     | anywhere                                   |
| her own files           | anywhere                                   |

Nothing is copied onto a memory but the channels that it came from, so leaving a group, linking two identities or
changing a group's privacy takes effect at once.
"""

from dataclasses import dataclass
from typing import TypeVar

from django.db.models import Count, Model, Q, QuerySet

from athena.core.statements import prepared
from channels_app.models import Channel, Membership

Row = TypeVar("Row", bound=Model)
_OPEN = Q(kind=Channel.Kind.GROUP, privacy=Channel.Privacy.OPEN)


@dataclass(frozen=True)
class Audience:
    persona_id: int
    channel_ids: list[int]  # whatever was learned in these may be shown

    def narrow(self, rows: QuerySet[Row]) -> QuerySet[Row]:
        """Memories, index entries or turns, down to those that draw on nothing else."""
        return rows.filter(persona=self.persona_id, origins__contained_by=self.channel_ids)


def audience_in(persona_id: int, channel: Channel | None) -> Audience:
    """With no channel, only what is open."""
    if channel is None or channel.kind != Channel.Kind.PRIVATE:
        return Audience(persona_id, _open_or(persona_id, [channel.pk] if channel else []))
    return Audience(persona_id, _open_or(persona_id, [channel.pk, *_shared_by(_people_in(channel))]))


def same_audience(channel: Channel) -> Audience:
    """The channels whose material has exactly this channel's audience. They share capacities and consolidation."""
    channels = Channel.objects.filter(persona=channel.persona_id)
    if channel.kind == Channel.Kind.PRIVATE:
        people = _people_in(channel)
        shared = channels.filter(kind=Channel.Kind.PRIVATE, pk__in=_shared_by(people))
        peers = [peer.pk for peer in shared if _people_in(peer) == people]
    else:
        peers = list(channels.filter(_OPEN).values_list("pk", flat=True)) if channel.privacy == "open" else []
    return Audience(channel.persona_id, sorted({channel.pk, *peers}))


@prepared
def _open_or(persona_id: int, channel_ids: list[int]) -> QuerySet[Channel, int]:
    return Channel.objects.filter(_OPEN | Q(pk__any=channel_ids), persona=persona_id).values_list("pk", flat=True)


def _people_in(channel: Channel) -> set[int]:
    return set(_members(channel.pk))


@prepared
def _members(channel_id: int) -> QuerySet[Membership, int]:
    return Membership.objects.filter(channel=channel_id).values_list("identity__person", flat=True)


def _shared_by(people: set[int]) -> list[int]:
    """Channels that all of these people are in. A private chat has one, unless an import gave it more."""
    return [channel_id for channel_id, found in _how_many_of(list(people)) if found == len(people)]


@prepared
def _how_many_of(people: list[int]) -> QuerySet[Membership, tuple[int, int]]:
    present = Membership.objects.filter(identity__person__any=people).values("channel")
    return present.annotate(found=Count("identity__person", distinct=True)).values_list("channel", "found")
