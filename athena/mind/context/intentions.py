"""Her plans and acquaintances, as far as one audience may know of them."""

from datetime import datetime, tzinfo

from django.db.models import Q

from athena.core import sql
from athena.core.language import dated
from athena.core.rows import Columns
from athena.mind.prompt.world import Contact, Intention
from channels_app.models import Channel, Identity
from memory.audience import Audience, may_be_shown
from memory.briefing import ask_standings
from memory.models import Memory

CONTACTS_SHOWN = 20
PLANS_SHOWN = 30

_MEMORY = Columns(Memory)
_TIMERS_THEN_GOALS = f"""
(SELECT {_MEMORY}, purpose, due_at, repeat FROM memory_timer JOIN memory_memory memory ON id = memory_ptr_id
 WHERE due_at IS NOT NULL AND kind = 'timer' AND {may_be_shown("memory")} ORDER BY due_at LIMIT {PLANS_SHOWN})
UNION ALL
(SELECT {_MEMORY}, kind, NULL, '' FROM memory_memory memory
 WHERE kind = 'goal' AND {may_be_shown("memory")} ORDER BY id + 0 DESC LIMIT {PLANS_SHOWN})
"""


def ask_plans(audience: Audience, zone: tzinfo) -> sql.Pending[list[tuple[Memory, Intention]]]:
    def plan(memory: Memory, purpose: str, due_at: datetime | None, repeat: str) -> tuple[Memory, Intention]:
        when = dated(due_at.astimezone(zone), "%H:%M") if due_at else ""
        return memory, Intention(memory.pk, purpose, memory.text, when, repeat)

    return sql.query(
        _TIMERS_THEN_GOALS,
        lambda rows: [plan(memory, *row[-3:]) for memory, row in zip(_MEMORY.all(rows), rows, strict=True)],
        **audience.parameters,
    )


def contacts(audience: Audience, zone: tzinfo) -> tuple[Contact, ...]:
    """Bare facts, for a turn with no channel: who, when, and how close."""
    private = Q(memberships__channel__kind=Channel.Kind.PRIVATE, memberships__channel__last_message_at__isnull=False)
    known = Identity.objects.filter(private, persona=audience.persona_id).order_by(
        "-memberships__channel__last_message_at"
    )
    fields = ("person", "person__name", "platform", "external_id", "memberships__channel__last_message_at")
    rows = list(known.values_list(*fields)[:CONTACTS_SHOWN])
    bonds = ask_standings(audience, [row[0] for row in rows]).get()
    return tuple(
        Contact(
            name,
            f"{platform}:{own_id}",
            dated(last.astimezone(zone), "%H:%M"),
            bonds[person].closeness if person in bonds else 0,
        )
        for person, name, platform, own_id, last in rows
    )
