"""Checking that what is stored hangs together. It changes nothing."""

from collections.abc import Iterator

from django.db.models import F, Func, IntegerField, Q

from athena.tools import workspace
from athena.tools.mcp import config
from athena.upkeep.status import safety_problem
from memory.models import Entry, Memory, Vector, VectorSpace, WrittenFile
from personas.models import Persona

SHOWN = 5


def problems() -> list[str]:
    found = [problem for problem in (safety_problem(), config.read().problem) if problem]
    for persona in Persona.objects.order_by("slug"):
        for check in (_sources, _audiences, _vectors, _files):
            for fault, which in check(persona):
                if which:
                    some = ", ".join(map(str, which[:SHOWN])) + (", …" if len(which) > SHOWN else "")
                    found.append(f"{persona.slug}: {fault}: {len(which):,} ({some}).")
    return found


Faults = Iterator[tuple[str, list[object]]]


def _sources(persona: Persona) -> Faults:
    links = Memory.sources.through.objects.filter(memory__persona=persona)
    drawn = links.values_list("memory", "memory__origins", "message__channel").distinct()
    loose = {memory for memory, origins, channel in drawn if channel not in origins}
    yield "memories with a source in a channel that their audience leaves out", [*sorted(loose)]


def _audiences(persona: Persona) -> Faults:
    memories = persona.memories.values_list("pk", "channel", "origins")
    open_to_all = [pk for pk, channel, origins in memories if channel is not None and channel not in origins]
    yield "memories whose audience leaves out their own channel", [*open_to_all]
    entries = Entry.objects.filter(persona=persona)
    apart = entries.exclude(memory=None).values_list("memory", "origins", "memory__origins")
    yield "memories indexed under another audience", [pk for pk, ours, theirs in apart if set(ours) != set(theirs)]
    misplaced = entries.exclude(message=None).filter(~Q(origins__0=F("message__channel")) | ~Q(origins__len=1))
    yield "messages indexed under another audience", [*misplaced.values_list("message", flat=True)]


def _vectors(persona: Persona) -> Faults:
    width = VectorSpace.objects.filter(pk=persona.pk).values_list("width", flat=True).first() or 0
    made = Vector.objects.filter(persona=persona).exclude(embedding=None)
    measured = made.alias(width=Func("embedding", function="vector_dims", output_field=IntegerField()))
    yield f"vectors that are not {width} wide", [*measured.exclude(width=width).values_list("pk", flat=True)]


def _files(persona: Persona) -> Faults:
    root = workspace.root_of(persona.slug)
    written = WrittenFile.objects.filter(persona=persona).values_list("text", flat=True)
    yield "files that she wrote and that are missing", [path for path in written if not (root / path).exists()]
