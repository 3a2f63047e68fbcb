from memory.models.index import Entry, Term, Vector, VectorSpace
from memory.models.intentions import DiaryEntry, Doing, Goal, Interest, Mark, SoulProposal, TaskBrief, Timer, WorkBrief
from memory.models.knowledge import Document, Passage
from memory.models.layers import (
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
from memory.models.learning import Nickname, Note, Slang, StickerOffer, StyleExample
from memory.models.progress import Cursor

LAYERS: dict[str, type[Memory]] = {vars(layer)["KIND"]: layer for layer in Memory.__subclasses__()}

__all__ = [
    "LAYERS",
    "NEWCOMER",
    "ChannelSummary",
    "Cursor",
    "DeepMemory",
    "DiaryEntry",
    "Document",
    "Doing",
    "Entry",
    "Episode",
    "Fact",
    "Goal",
    "Habit",
    "Interest",
    "Mark",
    "Memory",
    "Nickname",
    "Note",
    "Passage",
    "Relationship",
    "Slang",
    "SoulProposal",
    "StickerOffer",
    "StyleExample",
    "TaskBrief",
    "Term",
    "Tie",
    "Timer",
    "Vector",
    "VectorSpace",
    "WorkBrief",
    "WrittenFile",
]
