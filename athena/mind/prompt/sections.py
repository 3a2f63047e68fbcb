"""The prompt's named sections, and the sandbox that renders them."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from functools import lru_cache
from typing import Any

from django.conf import settings
from jinja2 import Environment, Template

from athena.core.language import localised
from athena.core.phrases import phrase
from athena.core.templates import environment
from personas.errors import Invalid

SYSTEM_SECTIONS = ("identity", "soul", "lore", "manner", "instructions", "notes")
WORLD_SECTIONS = (
    "place",
    "summary",
    "history",
    "lorebook",
    "deep",
    "memories",
    "people",
    "profiles",
    "habits",
    "style",
    "slang",
    "elsewhere",
    "contacts",
    "plans",
    "day",
    "pictures",
    "mood",
    "clock",
    "late_lore",
    "stimulus",
    "last_word",
)
SECTIONS = SYSTEM_SECTIONS + WORLD_SECTIONS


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
        return environment("prompt").get_template(f"{name}.jinja").render(context).strip()
    try:
        return compiled(overrides.replacements[name]).render(context).strip()
    except Exception as error:  # an operator's template can fail in any way that Python can
        line = f", line {error.lineno}" if hasattr(error, "lineno") else ""
        raise Invalid(phrase("The section `{}`{}: {}", name, line, error), field="prompt_sections") from None


def built_in_source(name: str) -> str:
    """In the current language."""
    return localised((settings.TEMPLATES_DIR / "prompt" / f"{name}.jinja").read_text(encoding="utf-8")).strip()


def compiled(source: str) -> Template:
    return _compiled(source, environment("prompt"))


@lru_cache(maxsize=128)
def _compiled(source: str, sandbox: Environment) -> Template:
    return sandbox.from_string(source)
