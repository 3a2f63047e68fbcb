from memory.models.index import Entry, Term, Vector, VectorSpace
from memory.models.layers import (
    LAYERS,
    NEWCOMER,
    ChannelSummary,
    DeepMemory,
    Episode,
    Fact,
    Habit,
    Memory,
    Relationship,
    Tie,
    WrittenFile,
)
from memory.models.progress import Cursor

__all__ = [
    "LAYERS",
    "NEWCOMER",
    "ChannelSummary",
    "Cursor",
    "DeepMemory",
    "Entry",
    "Episode",
    "Fact",
    "Habit",
    "Memory",
    "Relationship",
    "Term",
    "Tie",
    "Vector",
    "VectorSpace",
    "WrittenFile",
]
