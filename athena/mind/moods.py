"""Her mood, stored as the history of its changes. A change holds numbers and its turn, and no words about its cause."""

from datetime import datetime

from django.db import transaction
from django.utils import timezone

from athena.mind.models import MoodChange, Stimulus, Turn
from athena.mind.registry import DECIDE, SEND_MESSAGE
from memory.models import Mark
from personas import mood
from personas.database import lock_until_commit
from personas.models import Persona
from personas.mood import Mood


def mood_of(persona: Persona, now: datetime | None = None) -> Mood:
    latest = MoodChange.objects.filter(persona=persona).first()
    if latest is None:
        return mood.resting(persona.traits)
    return mood.drifted(
        Mood(latest.valence, latest.arousal), persona.traits, (now or timezone.now()) - latest.created_at
    )


@transaction.atomic
def feel(turn: Turn, *, valence: float | None, arousal: float | None) -> None:
    """One feeling for a turn, however many of its calls report one."""
    if valence is None and arousal is None:
        return
    lock_until_commit(f"mood {turn.persona_id}")
    if turn.mood_changes.exists():
        return
    before = mood_of(turn.persona)
    felt = Mood.bounded(before.valence if valence is None else valence, before.arousal if arousal is None else arousal)
    was_a_duty = (
        turn.stimuli.filter(kind=Stimulus.TIMER).exists()
        or turn.tool_calls.exclude(name__in=[SEND_MESSAGE, DECIDE]).exists()
    )
    after = mood.after_feeling(before, felt, turn.persona.traits, was_a_duty=was_a_duty)
    MoodChange.objects.create(persona=turn.persona, turn=turn, valence=after.valence, arousal=after.arousal)
    cause = turn.stimuli.exclude(message=None).last()
    if cause and mood.is_moving(felt):
        Mark.objects.update_or_create(message=cause.message, defaults={"feeling": mood.in_words(felt)})
