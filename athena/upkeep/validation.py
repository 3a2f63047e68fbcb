"""Checking that what is stored hangs together. It changes nothing."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass

from django.db.models import F, Func, IntegerField, Q, TextField

from athena.core.phrases import phrase
from athena.tools import workspace
from athena.tools.mcp import config
from athena.tools.models import Work
from athena.upkeep.status import safety_problem
from memory.models import Entry, Memory, Vector, VectorSpace, WrittenFile
from personas.models import Persona

SHOWN = 5


@dataclass(frozen=True)
class Fault:
    fault: str
    subject: str  # what it is wrong with: memory, message, vector, file, work or settings
    slug: str = ""
    count: int = 1
    examples: tuple[int, ...] = ()  # ids
    names: tuple[str, ...] = ()  # of files; never stored, since forgetting would not find them there

    def __str__(self) -> str:
        if not self.slug:
            return self.fault
        some = ", ".join(map(str, self.names or self.examples)) + (", …" if self.count > len(self.examples) else "")
        return f"{self.slug}: {self.fault}: {self.count:,} ({some})."


Faults = Iterator[tuple[str, str, list[int] | dict[int, str]]]  # what is wrong, with what, and with which


def problems() -> list[str]:
    return list(map(str, findings(lambda progress: None)))


def findings(report: Callable[[str], None]) -> list[Fault]:
    found = [Fault(problem, "settings") for problem in (safety_problem(), config.read().problem) if problem]
    checks = (_sources, _audiences, _vectors, _files)
    steps = [(persona, check) for persona in Persona.objects.order_by("slug") for check in checks]
    for done, (persona, check) in enumerate(steps):
        report(phrase("Checked {} of {}", done, len(steps)))
        for fault, subject, which in check(persona):
            if which:
                some = tuple(sorted(which)[:SHOWN])
                names = tuple(which[pk] for pk in some) if isinstance(which, dict) else ()
                found.append(Fault(fault, subject, persona.slug, len(which), some, names))
    return found


def _sources(persona: Persona) -> Faults:
    links = Memory.sources.through.objects.filter(memory__persona=persona)
    drawn = links.values_list("memory", "memory__origins", "message__channel").distinct()
    loose = {memory for memory, origins, channel in drawn if channel not in origins}
    yield phrase("memories with a source in a channel that their audience leaves out"), "memory", [*loose]


def _audiences(persona: Persona) -> Faults:
    memories = persona.memories.values_list("pk", "channel", "origins")
    open_to_all = [pk for pk, channel, origins in memories if channel is not None and channel not in origins]
    yield phrase("memories whose audience leaves out their own channel"), "memory", open_to_all
    entries = Entry.objects.filter(persona=persona)
    indexed = entries.exclude(memory=None).values_list("memory", "origins", "memory__origins")
    apart = [pk for pk, ours, theirs in indexed if set(ours) != set(theirs)]
    yield phrase("memories indexed under another audience"), "memory", apart
    misplaced = entries.exclude(message=None).filter(~Q(origins__0=F("message__channel")) | ~Q(origins__len=1))
    yield phrase("messages indexed under another audience"), "message", [*misplaced.values_list("message", flat=True)]


def _vectors(persona: Persona) -> Faults:
    width = VectorSpace.objects.filter(pk=persona.pk).values_list("width", flat=True).first() or 0
    made = Vector.objects.filter(persona=persona).exclude(embedding=None)
    measured = made.alias(width=Func("embedding", function="vector_dims", output_field=IntegerField()))
    yield (
        phrase("vectors that are not {} wide", width),
        "vector",
        [*measured.exclude(width=width).values_list("pk", flat=True)],
    )


def _files(persona: Persona) -> Faults:
    root = workspace.top_of(persona.slug)
    there = workspace.contents(root)
    written = WrittenFile.objects.filter(persona=persona).values_list("pk", "text")
    missing = {pk: path for pk, path in written if root / path not in there}
    yield phrase("files that she wrote and that are missing"), "file", missing
    digest = Func("content", template="encode(sha256(%(expressions)s), 'hex')", output_field=TextField())
    changed = Work.objects.filter(persona=persona, content__isnull=False).exclude(sha256="").exclude(sha256=digest)
    yield phrase("pictures and videos that do not match their SHA-256"), "work", [*changed.values_list("pk", flat=True)]
