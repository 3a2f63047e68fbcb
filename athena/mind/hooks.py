"""All that a plugin can do. Athena's own tools and sections come in the same way."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from typing import Any, Literal

import pluggy

from athena.mind.registry import Scene, Tool

hook = pluggy.HookimplMarker("athena")
_spec = pluggy.HookspecMarker("athena")


@dataclass(frozen=True)
class Section:
    name: str
    template: str  # Jinja, with `her` and `extras`; in the user message, `world` too
    message: Literal["system", "user"] = "user"  # system only for what is the same from turn to turn
    tokens: int = 1000
    for_tool: str = ""  # it is left out unless the model is offered this


@_spec
def tools(scene: Scene) -> Iterable[Tool]:
    """Each is offered where its `applies` says so."""
    raise NotImplementedError


@_spec
def stimulus_kinds() -> Mapping[str, str]:
    """How she is told of each kind: Jinja, with `cue`, `her` and `extras`."""
    raise NotImplementedError


@_spec
def prompt_sections() -> Iterable[Section]:
    raise NotImplementedError


@_spec
def enrich_world(scene: Scene) -> Mapping[str, Any]:
    """Plain values, which templates read as `extras`. It is also called for previews, so it must only read."""
    raise NotImplementedError


@_spec
def turn_starting(scene: Scene) -> None:
    """Before her tools are listed and the world is read; and again if she reads on before she answers."""


@_spec
def turn_finished(scene: Scene) -> None:
    """`scene.turn` is closed, and has its state and its trace."""
