"""Her plans and acquaintances, as far as one audience may know of them."""

from datetime import datetime, timedelta, tzinfo

from django.db.models import Exists, OuterRef

from athena.core import sql
from athena.core.language import dated
from athena.core.rows import Columns
from athena.mind.prompt.world import Contact, Intention
from channels_app.models import Channel, Membership
from memory.audience import Audience, may_be_shown
from memory.briefing import ask_standings
from memory.models import Memory, Timer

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


def contacts(audience: Audience, now: datetime) -> tuple[Contact, ...]:
    """Bare facts, for a turn with no channel: who, when, how close, and whether they answered."""
    due = Timer.objects.filter(channel=OuterRef("channel"), due_at__lt=now + timedelta(days=1))
    theirs = Membership.objects.filter(channel__persona=audience.persona_id, channel__kind=Channel.Kind.PRIVATE)
    theirs = theirs.exclude(channel__last_heard_at=None).annotate(has_notes=Exists(due))
    theirs = theirs.select_related("channel", "identity__person__stop_request")
    latest = list(theirs.order_by("-channel__last_heard_at")[:CONTACTS_SHOWN])
    bonds = ask_standings(audience, [each.identity.person_id for each in latest]).get()
    return tuple(
        Contact(
            each.identity.person.name,
            str(each.identity.key),
            dated((each.channel.last_heard_at or now).astimezone(now.tzinfo), "%H:%M"),
            bonds[each.identity.person_id].closeness if each.identity.person_id in bonds else 0,
            each.channel.unanswered,
            each.has_notes,
            hasattr(each.identity.person, "stop_request"),
        )
        for each in latest
    )
