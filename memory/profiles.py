"""Who someone is, in short. A profile is not stored: it is the first few of their facts that an audience may know."""

import re
from collections.abc import Sequence
from datetime import date

from athena.core import sql
from athena.core.rows import Columns
from athena.core.text import as_a_word
from memory.audience import Audience, may_be_shown
from memory.models import Fact

FACTS_EACH, VITAL_EACH = 6, 12  # what must never be forgotten is not crowded out
SPOKEN_OF = 3

_FACT = Columns(Fact)
_CURRENT = f"""
SELECT * FROM (
    SELECT {_FACT}, row_number() OVER (PARTITION BY person_id ORDER BY place, id DESC) AS number, place
    FROM memory_memory memory JOIN memory_fact fact ON memory_ptr_id = memory.id,
    coalesce(array_position(ARRAY{Fact.Aspect.values}, aspect::text), 9) place
    WHERE kind = 'fact' AND person_id IS NOT NULL AND {may_be_shown("memory")}
    AND superseded_by_id IS NULL AND (true_until IS NULL OR true_until >= %(today)s)
    AND (person_id = ANY(%(people)s) OR length(subject) > 1 AND strpos(lower(%(talk)s), lower(subject)) > 0)
) ranked WHERE number <= CASE WHEN place <= 2 THEN {VITAL_EACH} ELSE {FACTS_EACH} END ORDER BY number
"""


def ask_facts(audience: Audience, people: Sequence[int], talk: str, today: date) -> sql.Pending[list[Fact]]:
    """Of these people in their order, after those whom `talk` names. Everyone's vital facts come before the rest."""

    def in_order(rows: sql.Rows) -> list[Fact]:
        facts = _FACT.all(rows)
        named = [each.person_id for each in facts if re.search(as_a_word(each.subject), talk, re.I)]
        order = list(dict.fromkeys([*people[:1], *list(dict.fromkeys(named))[:SPOKEN_OF], *people]))
        shown = [each for each in facts if each.person_id in order]
        return sorted(shown, key=lambda each: (each.aspect not in ("name", "vital"), order.index(each.person_id)))

    return sql.query(_CURRENT, in_order, people=list(people), talk=talk, today=today, **audience.parameters)
