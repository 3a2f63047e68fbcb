"""A scene that is no chat: she looks after a house, whose sensors post stimuli of the kind `motion`."""

from pathlib import Path
from typing import Any, Literal

from django.conf import settings

from athena.mind.hooks import Section, hook
from athena.mind.registry import Arguments, Result, Scene, Tool
from athena.safety.rules import Level

ROOMS = ("hall", "kitchen")


class Lamp(Arguments):
    room: Literal["hall", "kitchen"]
    on: bool


def house(name: str) -> Path:
    """Files stand in for the wiring. Unlike a variable, they are the same for every process."""
    return Path(settings.ATHENA_HOME, f"home-{name}")


def switch_lamp(scene: Scene, lamp: Lamp) -> Result:
    house(lamp.room).touch() if lamp.on else house(lamp.room).unlink(missing_ok=True)
    return Result(ends_turn=True)


def is_at_home(scene: Scene) -> bool:
    return scene.channel is None


@hook
def tools() -> list[Tool]:
    return [Tool("switch_lamp", "Switch a room's lamp.", Lamp, switch_lamp, level=Level.SAFE, applies=is_at_home)]


@hook
def stimulus_kinds() -> dict[str, str]:
    return {"motion": "Something is moving in the {{ cue.text | quoted }}."}


@hook
def enrich_world(scene: Scene) -> dict[str, Any]:
    return {"lamps": {room: house(room).exists() for room in ROOMS} if is_at_home(scene) else {}}


@hook
def prompt_sections() -> list[Section]:
    lamps = (
        "{% for room, on in extras.lamps.items() %}\n- The {{ room }} is {{ 'lit' if on else 'dark' }}.\n{% endfor %}"
    )
    return [Section("house", f"# Your house\n{lamps}")]


@hook
def turn_finished(scene: Scene) -> None:
    if is_at_home(scene):
        with house("log").open("a") as log:
            print(scene.turn.state, *scene.turn.tool_calls.values_list("name", flat=True), file=log)
