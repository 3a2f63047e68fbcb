"""Which groups and people she hears."""

from collections.abc import Collection

from django.db.models import Q

from channels_app import events
from channels_app.keys import MAX_ID
from channels_app.models import Admission, Channel, Connection, Identity
from channels_app.platforms.interface import Said
from personas.errors import Invalid
from personas.text import storable

MOST_WAITING = 500
GROUP, PRIVATE = Channel.Kind.GROUP, Channel.Kind.PRIVATE
State = Admission.State


def admits(connection: Connection, said: Said) -> bool:
    """A chat that is new is noted for the operator. A blocked person is unheard in groups too."""
    kind, subject = (PRIVATE, said.sender_id) if said.is_private else (GROUP, said.chat)
    if kind in connection.withheld:
        return False
    rows = connection.admissions.filter(Q(kind=kind, subject=subject) | Q(kind=PRIVATE, subject=said.sender_id))
    states = dict(rows.values_list("kind", "state"))
    if State.BLOCKED in states.values():
        return False
    if kind not in states and (
        connection.is_open or connection.admissions.filter(state=State.WAITING).count() < MOST_WAITING
    ):
        name = said.sender_name if said.is_private else said.chat_name or ""
        state = State.APPROVED if connection.is_open else State.WAITING
        Admission.objects.bulk_create(
            [Admission(connection=connection, kind=kind, subject=subject, name=name, state=state)],
            ignore_conflicts=True,
        )
        events.record(events.Kind.CONNECTION, connection.persona_id, connection.pk)
    return connection.is_open or states.get(kind) == State.APPROVED


def is_blocked(connection: Connection, channel: Channel) -> bool:
    people = channel.memberships.values("identity__external_id")
    subject = Q(subject__in=people) if channel.kind == PRIVATE else Q(subject=channel.external_id)
    return connection.admissions.filter(subject, kind=channel.kind, state=State.BLOCKED).exists()


def decide(connection: Connection, *, kind: str, subject: str, state: str) -> Admission:
    if not 0 < len(subject) <= MAX_ID or storable(subject) != subject:
        raise Invalid(f"Must have 1 to {MAX_ID} characters.", field="subject")
    return Admission.objects.update_or_create(
        connection=connection, kind=kind, subject=subject, defaults={"state": state}
    )[0]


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
