"""Her day as a turn is shown it, and what more she sees in her morning and her evening."""

import json
from datetime import UTC, datetime, timedelta

from athena.core import sql
from athena.core.language import dated
from athena.core.templates import outline
from athena.mind.context.recollections import recollection_of
from athena.mind.life import almanac
from athena.mind.models import Stimulus
from athena.mind.prompt.world import OwnTime, Stretch
from athena.mind.registry import Scene
from athena.mind.traces.provenance import Seen
from memory.audience import Audience, may_be_shown
from memory.models import DiaryEntry, Interest, Note
from personas.formats.native import ROUTINE

BACK, AHEAD = timedelta(hours=16), timedelta(hours=12)
DONE_SHOWN, PLANNED_SHOWN = 4, 2
PAGES_SHOWN, INTERESTS_SHOWN, NOTES_SHOWN = 3, 12, 5

# That she is occupied is a bare fact. With what stays with its audience.
_AROUND_NOW = f"""
SELECT starts_at, ends_at, state, shown.id, shown.text, shown.origins
FROM memory_doing JOIN memory_memory hers ON hers.id = memory_ptr_id
LEFT JOIN memory_memory shown ON shown.id = hers.id AND {may_be_shown("shown")}
WHERE hers.persona_id + 0 = %(persona)s AND ends_at > %(since)s AND starts_at < %(until)s ORDER BY starts_at
"""


def ask_day(audience: Audience, now: datetime, seen: Seen, *, is_whole: bool) -> sql.Pending[tuple[Stretch, ...]]:
    def as_day(rows: sql.Rows) -> tuple[Stretch, ...]:
        past, later = [row for row in rows if row[1] <= now], [row for row in rows if row[0] > now]
        hidden = [] if is_whole else [*past[:-DONE_SHOWN], *later[PLANNED_SHOWN:]]
        stretches = []
        for start, end, state, pk, text, origins in (row for row in rows if row not in hidden):
            seen.seen_memories.update([pk] if pk else [])
            seen.origins.update(origins or ())
            when = "past" if end <= now else "later" if start > now else "now"
            stretches.append(Stretch(start.astimezone(now.tzinfo), end.astimezone(now.tzinfo), text or "", state, when))
        return tuple(stretches)

    since = now - (timedelta(days=1) if is_whole else BACK)
    return sql.query(_AROUND_NOW, as_day, since=since, until=now + AHEAD, **audience.parameters)


def own_time(scene: Scene, audience: Audience, seen: Seen, *, can_read: bool) -> OwnTime | None:
    if not scene.is_woken_by(Stimulus.MORNING, Stimulus.EVENING):
        return None
    now = scene.now()
    pages = list(audience.narrow(DiaryEntry.objects.select_related("channel").order_by("-pk"))[:PAGES_SHOWN])
    interests = list(audience.narrow(Interest.objects.order_by("-pk"))[:INTERESTS_SHOWN])
    notes = list(audience.narrow(Note.objects.order_by("-pk"))[:NOTES_SHOWN])
    for memory in (*pages, *interests, *notes):
        seen.add(memory, used=bool(memory.channel_id))  # what she writes inherits the sources of a group's talk
    routine = {key.lower(): value for key, value in json.loads(scene.persona.manner).items()}.get(ROUTINE) or ""
    holidays = almanac.holidays_ahead(now, scene.persona.language) if scene.is_woken_by(Stimulus.MORNING) else []
    return OwnTime(
        holidays=tuple((dated(day), name) for day, name in holidays),
        routine=outline(routine),
        diary=tuple(recollection_of(page, None, now.tzinfo or UTC) for page in reversed(pages)),
        interests=tuple(each.text for each in interests),
        read_lately=tuple(each.topic for each in notes),
        can_read=can_read,
        chats_today=scene.persona.channels.filter(last_heard_at__gt=now - BACK).count(),
    )
