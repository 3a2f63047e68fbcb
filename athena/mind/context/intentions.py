"""Her plans and acquaintances, as far as one audience may know of them."""

from datetime import tzinfo

from django.db.models import Q, QuerySet

from athena.core.language import dated
from athena.core.statements import prepared
from athena.mind.prompt.world import Contact, Intention
from channels_app.models import Channel, Identity
from memory.audience import Audience
from memory.briefing import standings
from memory.models import Goal, Memory, Timer

CONTACTS_SHOWN = 20
PLANS_SHOWN = 30


def plans(audience: Audience, zone: tzinfo) -> list[tuple[Memory, Intention]]:
    found: list[tuple[Memory, Intention]] = [
        (each, Intention(each.pk, each.purpose, each.text, dated(each.due_at.astimezone(zone), "%H:%M"), each.repeat))
        for each in _timers(audience)
        if each.due_at
    ]
    return found + [(each, Intention(each.pk, each.kind, each.text)) for each in _goals(audience)]


@prepared
def _timers(audience: Audience) -> QuerySet[Timer]:
    return audience.narrow(Timer.objects.filter(~Q(due_at=None), kind=Memory.Kind.TIMER)).order_by("due_at")[
        :PLANS_SHOWN
    ]


@prepared
def _goals(audience: Audience) -> QuerySet[Goal]:
    return audience.narrow(Goal.objects.filter(kind=Memory.Kind.GOAL).order_by("-pk"))[:PLANS_SHOWN]


def contacts(audience: Audience, zone: tzinfo) -> tuple[Contact, ...]:
    """Bare facts, for a turn with no channel: who, when, and how close."""
    private = Q(memberships__channel__kind=Channel.Kind.PRIVATE, memberships__channel__last_message_at__isnull=False)
    known = Identity.objects.filter(private, persona=audience.persona_id).order_by(
        "-memberships__channel__last_message_at"
    )
    fields = ("person", "person__name", "platform", "external_id", "memberships__channel__last_message_at")
    rows = list(known.values_list(*fields)[:CONTACTS_SHOWN])
    bonds = standings(audience, [row[0] for row in rows])
    return tuple(
        Contact(
            name,
            f"{platform}:{own_id}",
            dated(last.astimezone(zone), "%H:%M"),
            bonds[person].closeness if person in bonds else 0,
        )
        for person, name, platform, own_id, last in rows
    )
