"""Her soul's revisions, written out for growth/evolution.md."""

import difflib
from itertools import pairwise

from personas.formats.native import EVOLUTION, SOUL
from personas.models import Persona


def soul_diff(before: str, after: str) -> str:
    lines = difflib.unified_diff(before.splitlines(), after.splitlines(), n=1, lineterm="")
    return "\n".join("…" if line.startswith("@@") else line for line in list(lines)[3:])


def evolution_text(persona: Persona) -> str:
    """What the file already says, then each change to the soul that it does not hold yet."""
    text = str(persona.files.get(EVOLUTION, ""))
    for earlier, revision in pairwise(persona.revisions.order_by("number")):
        heading = f"## {revision.created_at:%Y-%m-%d %H:%M:%S}, revision {revision.number}"
        if earlier.files[SOUL] != revision.files[SOUL] and heading not in text:
            diff = soul_diff(earlier.files[SOUL], revision.files[SOUL])
            indented = "".join(f"    {line}\n" for line in diff.splitlines())
            why = f"{revision.author}: {revision.reason or 'no reason given'}"
            text = "\n\n".join([text.rstrip(), heading, why, indented]).lstrip()
    return text
