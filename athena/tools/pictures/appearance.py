"""How she looks. Every change is a new version."""

from django.db import transaction

from athena.core import pictures
from athena.core.database import lock_until_commit
from athena.core.language import tr
from athena.mind.models import Turn
from athena.tools.models import Appearance
from personas.errors import Invalid
from personas.models import Persona

VERSIONS_KEPT, LONGEST = 50, 2000


@transaction.atomic
def revise(
    persona: Persona,
    *,
    description: str | None = None,
    reference: bytes | None = None,
    author: str,
    turn: Turn | None = None,
) -> Appearance:
    """What is not given stays. Empty bytes take the reference away."""
    lock_until_commit(f"appearance {persona.pk}")
    last = persona.appearances.first() or Appearance(number=0)
    new = Appearance(persona=persona, number=last.number + 1, author=author)
    new.description = (last.description if description is None else description).strip()
    new.turn_id = turn.pk if turn else last.turn_id if new.description == last.description else None
    if not 0 < len(new.description) <= LONGEST:
        raise Invalid(tr("Must have 1 to {} characters.", LONGEST), field="description")
    new.reference = last.reference if reference is None else pictures.redrawn(reference) if reference else None
    new.save()
    persona.appearances.filter(number__lte=new.number - VERSIONS_KEPT).delete()
    return new


@transaction.atomic
def restore(old: Appearance, *, author: str) -> Appearance:
    new = revise(old.persona, description=old.description, author=author)
    new.turn_id, new.reference = old.turn_id, old.reference  # as it is, since redrawing would blur it a little more
    new.save()
    return new
