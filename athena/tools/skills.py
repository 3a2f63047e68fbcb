"""Folders with a SKILL.md, under skills/. She sees their names, and loads the rest when she needs it."""

import re
from dataclasses import dataclass
from functools import lru_cache
from pathlib import Path
from typing import Any

from pydantic import Field

from athena.core import storage
from athena.core.encoding import read_text
from athena.core.language import localised, tr
from athena.core.text import page_of
from athena.mind.hooks import Section, hook
from athena.mind.registry import Arguments, Result, Scene, Tool, Users
from athena.safety.rules import Level
from personas.errors import Invalid, InvalidFile
from personas.formats import yaml

MOST_LISTED = 200
_FRONT_MATTER = re.compile(r"(\s*)---[ \t]*(\n.*?)\n---[ \t]*(?:\n|\Z)", re.S)
_SECTION = """\
# [[Skills]]
[[Your operator wrote these guides. When one fits, load it with activate_skill and follow it.]]
{% for skill in extras.skills %}
- {{ skill.name | quoted }}: {{ skill.description | one_line | clip(300) }}
{% endfor %}"""


@dataclass(frozen=True)
class Skill:
    folder: Path
    name: str
    description: str = ""
    body: str = ""
    problem: str = ""

    def files(self) -> list[str]:
        inside = (each.relative_to(self.folder) for each in self.folder.rglob("*") if each.is_file())
        names = (each.as_posix() for each in inside if not any(part.startswith(".") for part in each.parts))
        return sorted(name for name in names if name.lower() != "skill.md")


def folder() -> Path:
    return storage.folder() / "skills"


def every_skill() -> list[Skill]:
    """Those that cannot be read too, with the cause."""
    found: list[Skill] = []
    for file in sorted(folder().glob("[!._]*/[Ss][Kk][Ii][Ll][Ll].[Mm][Dd]")):
        skill = _read(file, file.stat().st_mtime_ns if file.exists() else 0)
        twin = next((each for each in found if each.name == skill.name), None)
        problem = (
            f"{file.parent.name}/{file.name}: the name {skill.name!r} is taken by the folder {twin.folder.name}."
            if twin
            else ""
        )
        found.append(Skill(file.parent, file.parent.name, problem=problem) if twin else skill)
    return found


@lru_cache(maxsize=1024)
def _read(file: Path, changed_at: int) -> Skill:
    label = f"{file.parent.name}/{file.name}"
    try:
        text = read_text(file, label)
        found = _FRONT_MATTER.match(text)
        if found is None:
            raise InvalidFile("must open with a name and a description, between two lines of ---.", file=label)
        front = yaml.load(found[1] + found[2], file=label)
        if not front["description"].text():
            raise front.error("`description` is missing. It is how she knows when to use the skill.")
        name = front["name"].text() or file.parent.name
        if len(name) > 64:
            raise front["name"].error("`name` has more than 64 characters.")
        return Skill(file.parent, name, front["description"].text(), text[found.end() :].strip())
    except InvalidFile as error:
        return Skill(file.parent, file.parent.name, problem=str(error))


def _usable(scene: Scene) -> list[Skill]:
    return scene.once("skills", lambda: [s for s in every_skill() if not s.problem and scene.is_on(f"skill:{s.name}")])


class Activation(Arguments):
    name: str
    file: str | None = Field(None, max_length=1000, description="One of its files, once you have loaded it.")
    offset: int = Field(0, ge=0)


def activate_skill(scene: Scene, wish: Activation) -> Result:
    skill = next((each for each in _usable(scene) if each.name.lower() == wish.name.strip().lower()), None)
    if skill is None:
        raise Invalid(tr("Your skills are: {}.", ", ".join(each.name for each in _usable(scene))), field="name")
    if not wish.file:
        return Result(page_of(skill.body, wish.offset) | {"files": skill.files()[:MOST_LISTED]})
    file = skill.folder / wish.file
    if wish.file.removeprefix("./") not in skill.files() or not file.resolve().is_relative_to(skill.folder.resolve()):
        raise Invalid(tr("The skill has no such file."), field="file")
    return Result(page_of(read_text(file, wish.file), wish.offset))


@hook
def tools() -> list[Tool]:
    return [
        Tool(
            "activate_skill",
            "Load one of your skills, or one of its files.",
            Activation,
            activate_skill,
            level=Level.SAFE,
            is_read_only=True,
            users=Users.BOTH,
            applies=lambda scene: bool(_usable(scene)),
        )
    ]


@hook
def enrich_world(scene: Scene) -> dict[str, Any]:
    return {"skills": [{"name": each.name, "description": each.description} for each in _usable(scene)]}


@hook
def prompt_sections() -> list[Section]:
    return [Section("skills", localised(_SECTION), "system", tokens=6000, for_tool="activate_skill")]
