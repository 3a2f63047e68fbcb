"""Which groups and people she hears."""

from collections.abc import Collection, Iterable, Mapping

from django.db.models import Q

from athena.core import sql
from athena.core.phrases import phrase
from athena.core.rows import insert
from channels_app import claims, events
from channels_app.connections import subjects
from channels_app.models import Admission, Channel, Connection, Identity
from channels_app.platforms.interface import Said
from personas.errors import NotFound

MOST_WAITING = 500
GROUP, PRIVATE = Channel.Kind.GROUP, Channel.Kind.PRIVATE
State = Admission.State


Decided = Mapping[tuple[str, str], str]  # the state of each kind and subject

_ABOUT = """
SELECT kind, subject, state FROM channels_app_admission
WHERE connection_id = %(connection)s AND kind IN ('group', 'private') AND subject = ANY(%(subjects)s)
"""


def ask_decided(connection_id: int, heard: Iterable[Said]) -> sql.Pending[Decided]:
    subjects = list({subject for said in heard for subject in (said.chat, said.sender_id)})
    return sql.query(
        _ABOUT, lambda rows: {row[:2]: row[2] for row in rows}, connection=connection_id, subjects=subjects
    )


def admits(connection: Connection, said: Said, decided: Decided) -> bool:
    """A chat that is new is noted for the operator. A blocked person is unheard in groups too."""
    kind, subject = (PRIVATE, said.sender_id) if said.is_private else (GROUP, said.chat)
    if kind in connection.withheld:
        return False
    states = {each[0]: decided[each] for each in ((kind, subject), (PRIVATE, said.sender_id)) if each in decided}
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
    is_heard = connection.is_open or states.get(kind) == State.APPROVED
    return is_heard or claims.holds_the_code(connection.persona_id, said.text)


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
        raise NotFound(phrase("The list has no such row."))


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
