"""What every conversion makes."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any

from athena.core.text import is_mostly_cjk
from personas.formats import native, yaml
from personas.formats.folder import Folder
from personas.formats.records import Records

_HEADINGS = {
    "Personality": "性格",
    "Scenario": "情境",
    "Instructions": "指引",
    "Reminders": "提醒",
    "Who I am": "我是谁",
}

# These providers' own protocols are not OpenAI's, and each also speaks OpenAI's under this path.
_OPENAI_PATHS = {"generativelanguage.googleapis.com": "/v1beta/openai", "api.anthropic.com": "/v1"}


@dataclass(frozen=True)
class Provider:
    """A model that another program was set up with."""

    name: str
    base_url: str
    model: str
    api_key: str = field(repr=False)
    extra_body: dict[str, Any]
    input_price: float = 0
    output_price: float = 0


@dataclass
class Converted:
    format: str
    folder: Folder
    name: str = ""  # for when her files state none
    placed: list[tuple[str, str]] = field(default_factory=list)  # what went where
    unused: list[str] = field(default_factory=list)
    private_notes: list[str] = field(default_factory=list)  # about a real person, so not in her folder
    records: Records | None = None
    providers: dict[str, Provider] = field(default_factory=dict)  # by task
    choices: list[str] = field(default_factory=list)  # if the files hold several personas
    picked: str = ""

    def place(self, target: str, sources: Mapping[str, object]) -> None:
        if given := [name for name, value in sources.items() if value]:
            self.placed.append((", ".join(given), target))


def soul_of(name: str, opening: str, parts: Mapping[str, str]) -> str:
    is_chinese = is_mostly_cjk(" ".join([opening, *parts.values()]).strip() or name)
    sections = [f"## {_HEADINGS[title] if is_chinese else title}\n\n{text}" for title, text in parts.items() if text]
    return (
        "\n\n".join(filter(None, [opening, *sections])) or (f"我是{name}。" if is_chinese else f"I am {name}.")
    ) + "\n"


def folder_of(soul: str, manner: Mapping[str, Any], lore: str = "") -> Folder:
    """What does not fit a soul goes to her lore, where it is found by section."""
    if len(soul) > native.MAX_SOUL_CHARACTERS:
        end = (
            soul.rfind("\n", native.MAX_SOUL_CHARACTERS // 2, native.MAX_SOUL_CHARACTERS) + 1
            or native.MAX_SOUL_CHARACTERS
        )
        soul, lore = soul[:end], f"{soul[end:]}\n{lore}"
    texts = {native.SOUL: soul, native.MANNER: yaml.dump({key: value for key, value in manner.items() if value})}
    return Folder(texts | ({native.LORE: lore.strip() + "\n"} if lore.strip() else {}))


def openai_address(base_url: str) -> str:
    host = base_url.removeprefix("https://").partition("/")[0]
    return f"https://{host}{_OPENAI_PATHS[host]}" if host in _OPENAI_PATHS else base_url.rstrip("/")


def one_line(name: str) -> str:
    return " ".join(name.split())[: native.MAX_NAME]


def as_bullets(value: Any, depth: int = 0) -> str:
    """Any YAML or JSON as Markdown, with nothing left out."""
    indent = "  " * depth
    if isinstance(value, list):
        return "\n".join(
            f"{indent}- {as_bullets(each, depth + 1).strip().removeprefix('- ')}" for each in value if each
        )
    if not isinstance(value, dict):
        return str(value or "").strip()
    lines = ((key, isinstance(each, dict | list), as_bullets(each, depth + 1)) for key, each in value.items() if each)
    return "\n".join(f"{indent}- {key}:" + ("\n" if is_nested else " ") + text for key, is_nested, text in lines)
