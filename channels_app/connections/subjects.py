"""Reading the id that an operator wrote as the group or person that an adapter would name."""

from dataclasses import dataclass
from typing import Any

from django.db.models import F, Q, QuerySet

from athena.core.phrases import phrase
from athena.core.text import storable
from channels_app.keys import MAX_ID
from channels_app.models import Admission, Channel, Connection, Identity
from channels_app.platforms.registry import described
from personas.errors import Invalid

GROUP, PRIVATE = Channel.Kind.GROUP, Channel.Kind.PRIVATE
MOST_OFFERED = 500


@dataclass(frozen=True)
class Subject:
    kind: str
    id: str
    name: str = ""
    is_met: bool = False


def understood(connection: Connection, written: str, kind: str | None = None) -> Subject:
    """With no kind, one whom she has met comes before one whom she has not, and a group before a person."""
    platform = described(connection.adapter)
    if platform.serves_outbox:
        raise Invalid(phrase("This connection only sends. Its adapter decides whom she hears."))
    if not 0 < len(written) <= MAX_ID or storable(written) != written:
        raise Invalid(f"Must have 1 to {MAX_ID} characters.", field="subject")
    readings = {each: found for each in (GROUP, PRIVATE) if (found := _reading(connection, written.strip(), each))}
    wanted = [found for each, found in readings.items() if kind in (None, each)]
    if wanted:
        return max(wanted, key=lambda each: each.is_met)
    if readings:
        cause = (
            phrase("That is a person's id, not a group's.")
            if kind == GROUP
            else phrase("That is a group's id, not a person's.")
        )
    elif examples := " / ".join(form.example for each, form in platform.ids.items() if kind in (None, each)):
        cause = phrase("She has met nobody by that id, and it is not written like {}.", examples)
    else:
        cause = phrase("She has met nobody by that id. They can be chosen after their first message.")
    raise Invalid(cause, field="subject")


def names_nobody(admission: Admission) -> bool:
    """Whether no message could ever match it. Release 0.1.0 stored whatever was typed."""
    found = _reading(admission.connection, admission.subject, admission.kind)
    return bool(described(admission.connection.adapter).ids) and (found is None or found.id != admission.subject)


def met(connection: Connection) -> dict[str, str]:
    """The ids and names of her latest groups and people there."""
    place = {"persona": connection.persona_id, "platform": connection.platform}
    groups = Channel.objects.filter(kind=GROUP, **place).order_by(F("last_message_at").desc(nulls_last=True))
    people = Identity.objects.filter(**place).order_by("-pk")
    return dict(groups.values_list("external_id", "name")[:MOST_OFFERED]) | dict(
        people.values_list("external_id", "person__name")[:MOST_OFFERED]
    )


def _reading(connection: Connection, written: str, kind: str) -> Subject | None:
    form = described(connection.adapter).ids.get(kind)
    for id in dict.fromkeys([written.removeprefix(f"{connection.platform}:"), written]):
        spelt = form.read(id) if form else None
        if found := _met_as(connection, kind, spelt or id):
            return found
        if spelt and len(spelt) <= MAX_ID:
            return Subject(kind, spelt)
    return None


def _met_as(connection: Connection, kind: str, id: str) -> Subject | None:
    place = {"persona": connection.persona_id, "platform": connection.platform}
    known: QuerySet[Any, tuple[str, str]]
    if kind == GROUP:
        known = Channel.objects.filter(kind=GROUP, external_id=id, **place).values_list("external_id", "name")
    else:  # by their own id, or by that of their private chat
        in_private = Q(memberships__channel__kind=PRIVATE, memberships__channel__external_id=id)
        people = Identity.objects.filter(**place).values_list("external_id", "person__name")
        known = people.filter(external_id=id)[:1] or people.filter(in_private)[:1]
    # Of one who has only knocked, nothing else is stored.
    has_knocked = Q(state=Admission.State.WAITING) | ~Q(name="")
    rows = known or connection.admissions.filter(has_knocked, kind=kind, subject=id).values_list("subject", "name")
    return Subject(kind, *rows[0], is_met=True) if rows else None
