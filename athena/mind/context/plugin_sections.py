"""What plugins add to the world state and the prompt, rendered here so that the builder stays pure."""

from collections.abc import Mapping
from dataclasses import replace
from typing import Any

from athena.core.language import speaking
from athena.mind import plugins
from athena.mind.hooks import Section
from athena.mind.prompt.sections import SECTIONS, compiled
from athena.mind.prompt.world import Character, Cue, PluginSection, World
from athena.mind.registry import Scene


def sections(scene: Scene | None = None) -> dict[str, tuple[str, Section]]:
    """By name, each with its plugin's."""
    answers = plugins.call("prompt_sections", scene, lambda answer: [replace(each) for each in answer])
    return {each.name: (plugin, each) for plugin, found in answers for each in found if each.name not in SECTIONS}


def enriched(scene: Scene, world: World) -> World:
    world = replace(world, extras=_extras(scene))
    context = {"her": world.character, "extras": world.extras}
    kinds = plugins.call("stimulus_kinds", scene, dict)
    wordings = {kind: (plugin, template) for plugin, found in kinds for kind, template in found.items()}

    def worded(cue: Cue) -> Cue:
        if cue.kind in wordings and cue.said is None:
            plugin, template = wordings[cue.kind]
            with plugins.isolated(plugin, f"stimulus {cue.kind}"):
                return replace(cue, wording=compiled(template).render(context | {"cue": cue}).strip())
        return cue

    added = (*_rendered(scene, "system", context), *_rendered(scene, "user", context | {"world": world}))
    return replace(world, cues=tuple(map(worded, world.cues)), added=added)


def for_the_system_message(scene: Scene, her: Character | None) -> list[PluginSection]:
    with speaking(her.language if her else scene.persona.language):
        return _rendered(scene, "system", {"her": her, "extras": _extras(scene)})


def _extras(scene: Scene) -> dict[str, Any]:
    return {name: value for _, found in plugins.call("enrich_world", scene, dict) for name, value in found.items()}


def _rendered(scene: Scene, message: str, context: Mapping[str, Any]) -> list[PluginSection]:
    found = []
    for name, (plugin, section) in sections(scene).items():
        if section.message == message and name not in scene.options.prompt_sections_off:
            with plugins.isolated(plugin, f"section {name}"):
                text = compiled(scene.options.prompt_sections.get(name, section.template)).render(context).strip()
                found += [PluginSection(name, message, text, int(section.tokens), section.for_tool)] if text else []
    return found
