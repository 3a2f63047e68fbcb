from django.db import transaction

from athena.upkeep.backups import ledger
from memory.forgetting.service import forget_everything
from personas.models import Persona


@transaction.atomic
def delete(persona: Persona) -> None:
    """Her chats are forgotten first, because stored prompts and the files that she wrote would outlive her rows."""
    ledger.note_deletion(persona)
    forget_everything(persona.pk)
    persona.delete()
