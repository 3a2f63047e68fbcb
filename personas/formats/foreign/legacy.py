"""The layout before soul.md: core.yaml, personality.yaml, speech.yaml, lore.yaml and examples/. Their keys are free."""

from collections.abc import Mapping
from typing import Any

from athena.core.encoding import decode
from athena.core.phrases import phrase
from personas.errors import InvalidFile
from personas.formats import json_files, native, yaml
from personas.formats.folder import UnreadFile
from personas.formats.foreign.converted import Converted, as_bullets, folder_of, one_line, soul_of

MARKS = {"core.yaml", "personality.yaml"}
_NAMES = ("name", "姓名", "名字", "名称", "full_name")


def convert(files: Mapping[str, UnreadFile], *, name: str) -> Converted:
    """`files` are by their paths in lower case."""

    def read(path: str) -> Any:
        if path not in files:
            return None
        text, shown = decode(files[path].read(), file=files[path].path), files[path].path
        if path.endswith(".json") and text.strip():
            return json_files.load(text, file=shown)
        return yaml.load(text, file=shown).plain() if path.endswith(".yaml") else text

    core, personality, speech = map(read, ("core.yaml", "personality.yaml", "speech.yaml"))
    if not (as_bullets(core) or as_bullets(personality)):
        raise InvalidFile(
            "and personality.yaml are both missing or empty, so there is no soul to make.", file="core.yaml"
        )
    name = one_line(_name_in(core) or name)
    examples = sorted(
        path for path in files if path.startswith("examples/") and path.endswith((".yaml", ".json", ".md", ".txt"))
    )
    dialogues = [text for path in examples if (text := as_bullets(read(path)))]
    is_wrapped = isinstance(speech, dict) and list(speech) == ["speech"]
    manner = {"name": name, "speech": speech["speech"] if is_wrapped else speech, "example_dialogues": dialogues}
    soul = soul_of(name, "", {"Who I am": as_bullets(core), "Personality": as_bullets(personality)})
    lore = "\n\n".join(filter(None, [_as_sections(read("lore.yaml")), read(native.LORE)]))
    found = Converted(phrase("Legacy folder"), folder_of(soul, manner, lore), name)
    targets = {
        native.SOUL: sorted(MARKS),
        native.MANNER: ["speech.yaml", *examples],
        native.LORE: ["lore.yaml", native.LORE],
    }
    for target, paths in targets.items():
        found.place(target, {files[path].path: True for path in paths if path in files})
    found.unused += [each.path for path, each in files.items() if not any(path in paths for paths in targets.values())]
    return found


def _name_in(core: Any) -> str:
    """At the top, or in the first group of keys, such as `basic:`."""
    first = next((each for each in core.values() if isinstance(each, dict)), {}) if isinstance(core, dict) else {}
    for level in (core if isinstance(core, dict) else {}, first):
        for value in (each for key, each in level.items() if key.lower() in _NAMES):
            if isinstance(value := next(iter(value.values()), "") if isinstance(value, dict) else value, str):
                return value
    return ""


def _as_sections(lore: Any) -> str:
    if not isinstance(lore, dict):
        return as_bullets(lore)
    return "\n\n".join(f"## {title}\n\n{as_bullets(each)}" for title, each in lore.items() if each)
