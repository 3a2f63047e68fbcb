"""The prompt's named sections, and the sandbox that renders them."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from functools import cache, lru_cache
from typing import Any

from django.conf import settings
from jinja2 import FileSystemLoader, StrictUndefined, Template
from jinja2.sandbox import ImmutableSandboxedEnvironment

from personas.errors import Invalid
from personas.text import clip, quoted

SYSTEM_SECTIONS = ("identity", "soul", "lore", "manner", "instructions", "notes")
WORLD_SECTIONS = ("place", "history", "memories", "people", "clock", "stimulus")
SECTIONS = SYSTEM_SECTIONS + WORLD_SECTIONS

# Keys of persona.yaml that are settings for the software, not her manner.
_NOT_MANNER = {"name", "aliases"}


@dataclass(frozen=True)
class Overrides:
    off: frozenset[str] = frozenset()
    replacements: Mapping[str, str] = field(default_factory=dict)
    whole: str | None = None  # stands in for the whole system prompt
    notes: str = ""


def render(name: str, overrides: Overrides, context: Mapping[str, Any]) -> str:
    if name in overrides.off:
        return ""
    if name not in overrides.replacements:
        choices = [f"{name}.{context['her'].language}.jinja", f"{name}.jinja"]
        return _built_in(*choices).render(context).strip()
    try:
        return _compiled(overrides.replacements[name]).render(context).strip()
    except Exception as error:  # an operator's template can fail in any way that Python can
        line = f", line {error.lineno}" if hasattr(error, "lineno") else ""
        raise Invalid(f"The section `{name}`{line}: {error}", field="prompt_sections") from None


def outline(value: Any, depth: int = 0) -> str:
    """persona.yaml as nested bullets, whatever keys its author chose."""
    indent = "  " * depth
    if isinstance(value, list):
        return "\n".join(f"{indent}- {outline(item, depth + 1).lstrip()}" for item in value if item)
    if not isinstance(value, dict):
        return " ".join(str(value).split())
    lines = []
    for key, inner in value.items():
        if not inner or (depth == 0 and key.lower() in _NOT_MANNER):
            continue
        label = f"{indent}- {key.replace('_', ' ')}:"
        if isinstance(inner, list) and not any(isinstance(item, dict | list) for item in inner):
            lines.append(f"{label} {' | '.join(outline(item) for item in inner if item)}")
        else:
            lines.append(label + ("\n" if isinstance(inner, dict | list) else " ") + outline(inner, depth + 1))
    return "\n".join(lines)


@cache
def _environment() -> ImmutableSandboxedEnvironment:
    environment = ImmutableSandboxedEnvironment(
        loader=FileSystemLoader(settings.TEMPLATES_DIR / "prompt"),
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
        auto_reload=False,
    )
    environment.filters |= {
        "quoted": quoted,
        "clip": clip,
        "outline": outline,
        "one_line": lambda text: " ".join(text.split()),
    }
    return environment


@cache
def _built_in(*choices: str) -> Template:
    return _environment().select_template(choices)


@lru_cache(maxsize=128)
def _compiled(source: str) -> Template:
    return _environment().from_string(source)
