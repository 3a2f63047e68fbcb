"""Which groups and people she hears."""

from collections.abc import Collection

from django.db.models import Q, QuerySet

from athena.core.statements import insert, prepared
from channels_app import events
from channels_app.connections import subjects
from channels_app.models import Admission, Channel, Connection, Identity, Membership
from channels_app.platforms.interface import Said
from personas.errors import NotFound

MOST_WAITING = 500
GROUP, PRIVATE = Channel.Kind.GROUP, Channel.Kind.PRIVATE
State = Admission.State


def admits(connection: Connection, said: Said) -> bool:
    """A chat that is new is noted for the operator. A blocked person is unheard in groups too."""
    kind, subject = (PRIVATE, said.sender_id) if said.is_private else (GROUP, said.chat)
    if kind in connection.withheld:
        return False
    states = dict(_states(connection.pk, kind, subject, said.sender_id))
    if State.BLOCKED in states.values():
        return False
    if kind not in states and (
        connection.is_open or connection.admissions.filter(state=State.WAITING).count() < MOST_WAITING
    ):
        name = said.sender_name if said.is_private else said.chat_name or ""
        state = State.APPROVED if connection.is_open else State.WAITING
        insert(
            [Admission(connection=connection, kind=kind, subject=subject, name=name, state=state)], unless_there=True
        )
        events.record(events.Kind.CONNECTION, connection.persona_id, connection.pk)
    return connection.is_open or states.get(kind) == State.APPROVED


@prepared
def _states(connection_id: int, kind: str, subject: str, sender_id: str) -> QuerySet[Admission, tuple[str, str]]:
    about_it = Q(kind=kind, subject=subject) | Q(kind=PRIVATE, subject=sender_id)
    return Admission.objects.filter(about_it, connection=connection_id).values_list("kind", "state")


def is_blocked(connection: Connection, channel: Channel) -> bool:
    is_private = channel.kind == PRIVATE
    return bool(_blocks(connection.pk, channel.pk if is_private else None, None if is_private else channel.external_id))


@prepared
def _blocks(connection_id: int, private_chat: int | None, group: str | None) -> QuerySet[Admission, int]:
    people = Membership.objects.filter(channel=private_chat).values("identity__external_id")
    subject = Q(kind=PRIVATE, subject__in=people) if group is None else Q(kind=GROUP, subject=group)
    return Admission.objects.filter(subject, connection=connection_id, state=State.BLOCKED).values_list("pk", flat=True)


def choose(connection: Connection, *, kind: str | None, subject: str, state: str) -> Admission:
    """As `decide`, for an id that an operator wrote."""
    found = subjects.understood(connection, subject, kind)
    return decide(connection, kind=found.kind, subject=found.id, state=state, name=found.name)


def decide(connection: Connection, *, kind: str, subject: str, state: str, name: str = "") -> Admission:
    """`subject` is spelt as the adapter spells it."""
    changes = {"state": state} | ({"name": name} if name else {})
    return Admission.objects.update_or_create(connection=connection, kind=kind, subject=subject, defaults=changes)[0]


def remove(connection: Connection, *, kind: str, subject: str) -> None:
    """They are then as new to her: their next message waits for approval, unless she hears every chat."""
    if not connection.admissions.filter(kind=kind, subject=subject).delete()[0]:
        raise NotFound("The list has no such row.")


def forget(persona_id: int, *, people: Collection[int], channels: Collection[int]) -> None:
    """A block outlives the forgetting, without its name."""
    gone = Q(pk=None)
    for kind, rows in (
        (PRIVATE, Identity.objects.filter(person__in=people)),
        (GROUP, Channel.objects.filter(pk__in=channels)),
    ):
        for platform, subject in rows.values_list("platform", "external_id"):
            gone |= Q(connection__platform=platform, kind=kind, subject=subject)
    theirs = Admission.objects.filter(gone, connection__persona=persona_id)
    theirs.exclude(state=State.BLOCKED).delete()
    theirs.update(name="")
