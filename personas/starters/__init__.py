"""Templates for a new persona: a folder for each, in each language, with `$name` and `$about` to fill in."""

from pathlib import Path
from string import Template

from athena.core.text import quoted
from personas.formats import folder
from personas.formats.folder import Folder
from personas.formats.native import MANNER, SOUL

STARTERS = ("regular", "tutor", "storyteller")
LANGUAGES = ("en", "zh")


def fill(starter: str, language: str, *, name: str, about: str = "") -> Folder:
    texts = folder.read(Path(__file__).with_name(starter) / language).texts
    soul = Template(texts[SOUL]).substitute(name=name, about=f"\n\n{about}" if about else "")
    return Folder(texts | {SOUL: soul, MANNER: Template(texts[MANNER]).substitute(name=quoted(name))})
