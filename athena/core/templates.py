"""The sandbox in which every prompt is rendered."""

from collections.abc import Callable, Iterable
from functools import cache
from itertools import groupby
from typing import Any

from django.conf import settings
from jinja2 import Environment, FileSystemLoader, StrictUndefined
from jinja2.runtime import Context, Macro
from jinja2.sandbox import ImmutableSandboxedEnvironment

from athena.core import language
from athena.core.text import clip, quoted


class _Sandbox(ImmutableSandboxedEnvironment):
    def getattr(self, value: Any, attribute: str) -> Any:
        """A public field of a dataclass is plain data, and the usual checks on it take most of a prompt's time."""
        if attribute in getattr(type(value), "__dataclass_fields__", ()) and not attribute.startswith("_"):
            return getattr(value, attribute)
        return super().getattr(value, attribute)

    def call(self, context: Context, function: Any, /, *arguments: Any, **options: Any) -> Any:
        """A macro is itself a template in this sandbox, and one is called for every line of the chat."""
        if isinstance(function, Macro):
            return function(*arguments, **{name: value for name, value in options.items() if name[0] != "_"})
        return super().call(context, function, *arguments, **options)


class _Loader(FileSystemLoader):
    def get_source(self, environment: Environment, template: str) -> tuple[str, str, Callable[[], bool]]:
        source, file, is_current = super().get_source(environment, template)
        return language.localised(source), file, is_current


def environment(folder: str) -> ImmutableSandboxedEnvironment:
    """Its templates are in the current language."""
    return _environment(folder, language.current())


@cache
def _environment(folder: str, _language: str) -> ImmutableSandboxedEnvironment:
    sandbox = _Sandbox(
        loader=_Loader(settings.TEMPLATES_DIR / folder),
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
        auto_reload=False,
    )
    sandbox.filters |= {
        "quoted": quoted,
        "clip": clip,
        "outline": outline,
        "tr": language.tr,
        "dated": language.dated,
        "weekday": language.weekday,
        "clock": lambda time: f"{time.hour:02}:{time.minute:02}",
        "by_day": _by_day,
        "tool_calls": lambda items: [each for each in items if hasattr(each, "tool")],
        "one_line": lambda text: " ".join(text.split()),
    }
    return sandbox


def _by_day(items: Iterable[Any]) -> list[list[Any]]:
    timed = (each for each in items if hasattr(each, "time"))
    return [list(day) for _, day in groupby(timed, lambda each: each.time.date())]


def outline(value: Any, depth: int = 0) -> str:
    """persona.yaml as nested bullets, whatever keys its author chose."""
    indent = "  " * depth
    if isinstance(value, list):
        return "\n".join(f"{indent}- {outline(item, depth + 1).lstrip()}" for item in value if item)
    if value is True:
        return language.tr("yes")
    if not isinstance(value, dict):
        return " ".join(str(value).split())
    lines = []
    for key, inner in value.items():
        if not inner:
            continue
        label = f"{indent}- {language.tr(key.replace('_', ' '))}:"
        if isinstance(inner, list) and not any(isinstance(item, dict | list) for item in inner):
            lines.append(f"{label} {' | '.join(outline(item) for item in inner if item)}")
        else:
            lines.append(label + ("\n" if isinstance(inner, dict | list) else " ") + outline(inner, depth + 1))
    return "\n".join(lines)
