"""How full an audience's stores are. Nothing is ever trimmed to fit: a change that would overfill one is refused."""

from dataclasses import dataclass

from django.db.models import Count, Q, Sum
from django.db.models.functions import Length

from athena.core.language import tr, tr_phrase
from memory.models import DeepMemory, Memory
from personas.errors import Conflict
from personas.options import Options


@dataclass(frozen=True)
class Capacity:
    name: str
    kind: str
    used: int
    capacity: int


def stores(persona_id: int, channel_ids: list[int], options: Options) -> list[Capacity]:
    """With no channels, what operators added as open."""
    theirs = Q(persona=persona_id, is_authored=False) & (Q(channel__in=channel_ids) if channel_ids else Q(channel=None))
    counts = dict(Memory.objects.filter(theirs).values_list("kind").annotate(Count("pk")))
    length = Length("happened") + Length("felt") + Length("understanding")
    characters = DeepMemory.objects.filter(theirs).aggregate(total=Sum(length, default=0))["total"]
    kinds = {
        "episodes": "episode",
        "facts": "fact",
        "relationships": "relationship",
        "ties": "tie",
        "habits": "habit",
        "slang": "slang",
        "deep": "deep",
        "diary": "diary",
        "interests": "interest",
    }
    counted = [
        Capacity(name, kind, counts.get(kind, 0), getattr(options, f"{kind}_capacity")) for name, kind in kinds.items()
    ]
    return [*counted, Capacity(tr("deep, in characters"), "deep", characters, options.deep_characters)]


def check_room(before: list[Capacity], after: list[Capacity]) -> None:
    """A store that is over a capacity which was lowered later may stay so; it may not grow."""
    for was, now in zip(before, after, strict=True):
        if now.used > max(now.capacity, was.used):
            raise Conflict(
                tr_phrase(
                    "The store `{}` is full: this would make {} of {}. Merge or let go of something.",
                    now.name,
                    now.used,
                    now.capacity,
                )
            )
