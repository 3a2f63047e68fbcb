"""elizaOS characters, old and new. The file is not kept, since secrets may stand anywhere in its settings."""

from athena.core.phrases import phrase
from personas.formats import native
from personas.formats.foreign.converted import Converted, folder_of, one_line, soul_of
from personas.formats.json_files import Loose

_USED = (
    "name",
    "username",
    "bio",
    "system",
    "adjectives",
    "topics",
    "style",
    "messageExamples",
    "postExamples",
    "lore",
)


def is_character(root: Loose) -> bool:
    return root.has("messageExamples", "postExamples") or (
        root.has("name") and root.has("bio") and root.has(*_USED[3:], "settings", "plugins")
    )


def convert(root: Loose, *, name: str) -> Converted:
    name, style = one_line(root["name"].text() or name), root["style"]
    if not (root["bio"].text() or root["system"].text()):
        raise root.error("looks like an elizaOS character, but has neither `bio` nor `system`.")
    sources = [*root["knowledge"].items(), *root["documents"].items()]
    known = [each["content"].text() if isinstance(each.value, dict) else each.text() for each in sources]
    manner = {
        "name": name,
        "aliases": [one_line(each) for each in root["username"].texts()],
        "interests": root["topics"].texts(),
        "adjectives": root["adjectives"].texts(),
        "style": [*style["all"].texts(), *style["chat"].texts()] if isinstance(style.value, dict) else style.texts(),
        "example_posts": root["postExamples"].texts(),
        "example_dialogues": list(filter(None, map(_dialogue, root["messageExamples"].items()))),
    }
    soul = soul_of(name, root["bio"].text(), {"Instructions": root["system"].text()})
    found = Converted(
        phrase("elizaOS character"),
        folder_of(soul, manner, "\n\n".join([*root["lore"].texts(), *filter(None, known)])),
        name,
    )
    found.place(native.SOUL, {key: root[key].value for key in ("bio", "system")})
    found.place(native.MANNER, {key: root[key].value for key in _USED if key not in ("bio", "system", "lore")})
    found.place(native.LORE, {"lore": root["lore"].value, "knowledge": any(known)})
    found.unused += [phrase("secrets, which are dropped")] * bool(
        root["secrets"].value or root["settings"].has("secrets")
    )
    found.unused += root.others(*_USED, "knowledge", "documents", "secrets")
    found.unused += ["style.post"] * style.has("post") + ["knowledge that is given only as a path"] * (not all(known))
    return found


def _dialogue(example: Loose) -> str:
    lines = []
    for turn in (example["examples"] if example.has("examples") else example).items():
        words = turn["content"]["text"] if isinstance(turn["content"].value, dict) else turn.get("content", "text")
        lines += [f"{turn.get('user', 'name').text()}: {words.text()}"] * bool(words.text())
    return "\n".join(lines)
