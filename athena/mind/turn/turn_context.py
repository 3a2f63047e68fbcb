"""All that one turn's prompt is made from: the world state, her tools, and this turn's tool calls so far."""

from collections.abc import Sequence
from dataclasses import replace

from athena.llm.types import Exchange, Profile, Reply
from athena.mind import plugins, toolbox
from athena.mind.context.loader import load_world
from athena.mind.context.picture_descriptions import can_see, describe
from athena.mind.models import Stimulus
from athena.mind.prompt.builder import Prompt, build_prompt
from athena.mind.prompt.overrides import read_overrides
from athena.mind.prompt.world import Picture
from athena.mind.registry import Scene
from athena.mind.turn.tool_calls import Outcome, ToolRunner
from athena.safety import policy
from athena.safety.models import Confirmation


class TurnContext:
    def __init__(self, scene: Scene, tools: ToolRunner, profile: Profile) -> None:
        """A held call that has just had its yes is run first, so that she is told how it went."""
        self.scene, self.exchanges = scene, list[Exchange]()
        plugins.call("turn_starting", scene)
        self.overrides, self.results = read_overrides(scene.options), dict[int, str]()
        for stimulus in scene.stimuli:
            if (held := stimulus.confirmation) and stimulus.kind == Stimulus.LINK:
                scene.questions().append(held)
            elif held and stimulus.kind == Stimulus.CONFIRMATION and held.state != Confirmation.State.DECLINED:
                self.results[stimulus.pk] = tools.run_confirmed(held).result
        self.world, self.seen = load_world(scene, self.results, meanwhile=self._list_tools)
        # A model that cannot see needs the descriptions first. For one that can, they are made after the turn.
        if self.undescribed() and not can_see(profile) and describe(self.undescribed()):
            self.world, self.seen = load_world(scene, self.results)

    def undescribed(self) -> list[int]:
        """The ids of the pictures that she is looking at, and that have no description yet."""
        pictures = (each for each in self.world.pictures if each.content and not each.is_described)
        return [each.attachment_id for each in pictures if each.attachment_id]

    def load_again(self, unsent: str) -> None:
        """She sees the new messages beside the reply that she had written."""
        plugins.call("turn_starting", self.scene)
        world, self.seen = load_world(self.scene, self.results)
        self.world = replace(world, unsent=unsent)

    def add_round(self, reply: Reply, outcomes: Sequence[Outcome]) -> None:
        self.exchanges.append(Exchange(reply, [outcome.result for outcome in outcomes]))
        shown = (Picture(None, content) for outcome in outcomes for content in outcome.pictures)
        self.world = replace(self.world, pictures=(*self.world.pictures, *shown))

    def render(self, profile: Profile, *, is_last: bool) -> Prompt:
        is_last = is_last and bool(self.exchanges)
        return build_prompt(self.world, profile, self.definitions, self.overrides, self.exchanges, is_last=is_last)

    def _list_tools(self) -> None:
        offered = toolbox.offered(self.scene, policy.in_force().rules)
        self.definitions = [tool.definition(self.scene) for tool in offered]
