"""Members and people who were there only because of imported messages that are no longer theirs."""

from collections.abc import Collection
from typing import Any

from django.db.models import Exists, ForeignObjectRel, Model, OuterRef, Q, QuerySet

from channels_app.models import Channel, Identity, Membership, Message, Person, Role


def remove(speakers: Collection[tuple[int, int]]) -> int:
    """`speakers` are pairs of a channel and an identity, by id. Returns how many people went."""
    has_spoken = Exists(Message.objects.filter(channel=OuterRef("channel"), sender=OuterRef("identity")))
    # Earlier releases did not mark their members. Only in a live group can a silent, nameless one be real.
    is_from_history = Q(is_from_history=True) | Q(channel__last_position=0) | Q(channel__kind=Channel.Kind.PRIVATE)
    for channel in {channel for channel, _ in speakers}:
        theirs = [identity for where, identity in speakers if where == channel]
        Membership.objects.filter(is_from_history, ~has_spoken, channel=channel, identity__in=theirs, name="").delete()
    idle = _unused(Identity.objects.filter(pk__in={identity for _, identity in speakers}))
    has_more = Exists(Identity.objects.filter(person=OuterRef("pk")).exclude(pk__in=idle))
    guests = Person.objects.filter(~has_more, identities__in=idle, role=Role.GUEST)
    return _unused(guests, but=Identity).delete()[1].get(Person._meta.label, 0)


def _unused(rows: QuerySet[Any], but: type[Model] | None = None) -> QuerySet[Any]:
    """Those that nothing refers to, in any app."""
    for link in rows.model._meta.get_fields(include_hidden=True):
        if isinstance(link, ForeignObjectRel) and link.related_model is not but:
            rows = rows.exclude(Exists(link.field.model._base_manager.filter(**{link.field.name: OuterRef("pk")})))
    return rows
