"""An OpenClaw workspace. What it says of its user is private, and so stays out of her folder."""

import re
from collections.abc import Mapping
from contextlib import suppress

from athena.core.encoding import decode
from athena.core.phrases import phrase
from personas.errors import InvalidFile
from personas.formats import native, png, yaml
from personas.formats.folder import AVATAR, UnreadFile
from personas.formats.foreign.converted import Converted, folder_of, one_line
from personas.formats.given_names import find_name

MARKS = {"identity.md", "user.md", "agents.md", "memory.md", "heartbeat.md", "tools.md", "bootstrap.md"}
LONGEST_NOTE = 1000
_FRONT_MATTER = re.compile(r"\s*---[ \t]*(\n.*?)\n---[ \t]*(?:\n|\Z)", re.S)
_LABEL = re.compile(r"^[ \t]*[-*][ \t]*\**(name|creature|vibe|theme|emoji|avatar)\**[:：]\**[ \t]*(.*)\n?", re.M | re.I)
_PLACEHOLDER = re.compile(r"^[ \t]*[_*]?\(.*\)[_*]?[ \t]*$\n?", re.M)
_SUPERSEDED = re.compile(r"<!--[^>]*status: *superseded[^>]*-->\s*(?:[-*] .*\n?|[ \t]+.*\n?)*")


def without_front_matter(text: str) -> str:
    """A rule across the page also starts with ---, and is followed by prose."""
    with suppress(InvalidFile):
        if (found := _FRONT_MATTER.match(text)) and isinstance(yaml.load(found[1], file="").value, dict):
            return text[found.end() :].lstrip("\n")
    return text


def convert(files: Mapping[str, UnreadFile], *, name: str) -> Converted:
    """`files` are by their paths in lower case."""

    def read(path: str) -> str:
        return without_front_matter(decode(files[path].read(), file=files[path].path)) if path in files else ""

    soul, identity = read(native.SOUL), read("identity.md")
    if not soul.strip():
        raise InvalidFile("is empty. A persona needs a soul.", file=files[native.SOUL].path)
    labels = {label.lower(): _PLACEHOLDER.sub("", value).strip() for label, value in _LABEL.findall(identity)}
    name = one_line(re.sub(r"\s*[(（].*[)）]$", "", labels.pop("name", "")) or find_name(soul) or name)
    avatar, rest = labels.pop("avatar", "").lower().removeprefix("./"), _PLACEHOLDER.sub("", _LABEL.sub("", identity))
    lore = (
        rest
        if identity != soul and any(line.strip() and not line.startswith("#") for line in rest.splitlines())
        else ""
    )
    found = Converted(phrase("OpenClaw workspace"), folder_of(soul, {"name": name, **labels}, lore), name)
    found.placed.append((files[native.SOUL].path, native.SOUL))
    found.place(f"{native.MANNER}, {native.LORE}" if lore else native.MANNER, {"IDENTITY.md": identity})
    if avatar in files:
        found.folder.others[AVATAR] = png.as_avatar(files[avatar].read(), file=files[avatar].path)
        found.placed.append((files[avatar].path, AVATAR))
    private = sorted(path for path in files if path in ("user.md", "memory.md") or re.fullmatch(r"memory/.*\.md", path))
    found.private_notes = [note for path in private for note in _notes(files[path].path, read(path))]
    found.place(phrase("her memory of your private chat in the console"), {files[path].path: True for path in private})
    found.unused += [
        each.path for path, each in files.items() if path not in (native.SOUL, "identity.md", avatar, *private)
    ]
    return found


def _notes(path: str, text: str) -> list[str]:
    notes: list[str] = []
    text = re.sub(r"<!--.*?-->", "", _PLACEHOLDER.sub("", _SUPERSEDED.sub("", text)), flags=re.S)
    for section in re.split(r"^(?=#+ )", text, flags=re.M):
        if any(line.strip() and not line.startswith("#") for line in section.splitlines()):
            words = " ".join(section.replace("**", "").lstrip("# ").split())
            notes += [f"{path}: {words[start : start + LONGEST_NOTE]}" for start in range(0, len(words), LONGEST_NOTE)]
    return notes
