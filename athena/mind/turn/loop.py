"""One turn: model call, tools, model call, until she has spoken or chosen silence."""

import time
from collections.abc import Sequence
from dataclasses import replace

from athena.core.language import speaking
from athena.core.text import quoted
from athena.llm import budgets, completion
from athena.llm.models import ModelCall, Task
from athena.llm.types import Exchange, ModelError, Profile, Reply, Request, ToolRequest
from athena.mind import plugins, toolbox
from athena.mind.context.loader import load_world
from athena.mind.leases import Held
from athena.mind.models import Step, Stimulus, Turn
from athena.mind.prompt.builder import Prompt, build_prompt
from athena.mind.prompt.overrides import read_overrides
from athena.mind.prompt.world import Picture
from athena.mind.registry import DECIDE, SEND_MESSAGE, Scene
from athena.mind.traces import provenance, trace_store
from athena.mind.turn import claim
from athena.mind.turn.drafts import Drafts, sent_so_far
from athena.mind.turn.reply_text import spoken
from athena.mind.turn.tool_calls import Outcome, ToolRunner
from athena.safety import policy
from athena.safety.models import Confirmation
from channels_app.models import Channel
from personas.config import options_for
from personas.errors import AthenaError
from personas.presence import presence_of

MAX_CALLS_IN_A_REPLY = 16
SECOND_THOUGHTS = 2  # or in a lively chat she would never get a word in


def run(turn: Turn, stimuli: Sequence[Stimulus], lease: Held, profiles: list[Profile]) -> None:
    drafts = Drafts(turn.channel if turn.is_prompted or not presence_of(turn.persona_id).is_muted else None)
    try:
        with speaking(turn.persona.language), budgets.paid_by(claim.payers_among(stimuli)):
            TurnLoop(turn, stimuli, lease, drafts).run(profiles)
    finally:
        drafts.typing(on=False)


def speech_in(text: str, scene: Scene) -> str:
    """Of a plain answer. In a group, words beside a marker of silence are her reason for it, and stay a thought."""
    found = spoken(text, scene.persona.names, scene.speakers())
    is_in_a_group = scene.channel is not None and scene.channel.kind == Channel.Kind.GROUP
    return "" if found.is_marked_silent and is_in_a_group else found.words


class TurnLoop(completion.Observer):
    prompt: Prompt
    step: Step

    def __init__(self, turn: Turn, stimuli: Sequence[Stimulus], lease: Held, drafts: Drafts) -> None:
        self.scene = Scene(turn.persona, turn.channel, turn, options_for(turn.persona_id))
        self.lease = lease
        self.drafts = drafts
        self.actor = ToolRunner(self.scene, lease)
        plugins.call("turn_starting", self.scene)
        self.overrides = read_overrides(self.scene.options)
        self.exchanges: list[Exchange] = []
        self.scene.questions().extend(
            each.confirmation for each in stimuli if each.kind == Stimulus.LINK and each.confirmation
        )
        self.stimuli, self.results = stimuli, self._run_confirmed_calls(stimuli)
        self.world, self.seen = load_world(self.scene, stimuli, self.results, meanwhile=self._gather_tools)
        self.calls_left, self.second_thoughts_left = self.scene.options.max_model_calls, SECOND_THOUGHTS

    def run(self, profiles: list[Profile]) -> None:
        scene = self.scene
        channel = str(scene.channel.key) if scene.channel else ""
        job = completion.ModelJob(
            scene.persona.pk, Task.REPLY, profiles, self._compose, channel, self, scene.turn.is_prompted
        )
        while self.calls_left:
            started = time.monotonic()
            reply = completion.complete(job)
            self.calls_left -= 1
            with self.lease.fence():
                trace_store.record_reply(self.step, reply)
            if not self._thinks_again(reply, time.monotonic() - started) and self._act_on(reply):
                return
        raise AthenaError(f"She was still using tools after {scene.options.max_model_calls} model calls.")

    def started(self, call: ModelCall, profile: Profile) -> None:
        with self.lease.fence():
            provenance.note(self.scene.turn, self.seen)
            self.step = trace_store.record_request(self.scene.turn, call, self.prompt)
        self.drafts.typing(on=True)

    def progressed(self, so_far: Reply, profile: Profile) -> None:
        self.drafts.update(so_far, profile, self.scene.speakers())

    def _gather_tools(self) -> None:
        self.tools = [tool.definition(self.scene) for tool in toolbox.offered(self.scene, policy.in_force().rules)]

    def _run_confirmed_calls(self, stimuli: Sequence[Stimulus]) -> dict[int, str]:
        return {
            stimulus.pk: self.actor.run_confirmed(stimulus.confirmation).result
            for stimulus in stimuli
            if stimulus.kind == Stimulus.CONFIRMATION
            and stimulus.confirmation
            and stimulus.confirmation.state != Confirmation.State.DECLINED
        }

    def _compose(self, profile: Profile) -> Request:
        is_last = bool(self.exchanges) and self.calls_left == 1
        self.prompt = build_prompt(self.world, profile, self.tools, self.overrides, self.exchanges, is_last=is_last)
        return self.prompt.request()

    def _thinks_again(self, reply: Reply, seconds: float) -> bool:
        """If the talk has moved on, her reply is held: she sees the new messages beside what she wrote."""
        unsent = sent_so_far(reply) if reply.tool_requests else reply.text
        if any(request.name != SEND_MESSAGE for request in reply.tool_requests):
            return False  # it tells of something that she is doing in the same breath
        # A question about a held call must go out, or the next yes would have nothing to answer.
        if not (unsent and self.second_thoughts_left and self.calls_left) or self.actor.held:
            return False
        if not claim.has_moved_on(self.scene.turn, seconds_thinking=seconds):
            return False
        self.second_thoughts_left -= 1
        self.stimuli = claim.catch_up(self.lease, self.scene.turn, self.stimuli)
        plugins.call("turn_starting", self.scene)
        world, self.seen = load_world(self.scene, self.stimuli, self.results)
        self.world = replace(world, unsent=unsent)
        return True

    def _act_on(self, reply: Reply) -> bool:
        """Return whether the turn is over."""
        if not reply.tool_requests:
            self._speak(reply)
            return True
        del reply.tool_requests[MAX_CALLS_IN_A_REPLY:]
        outcomes = self._attempt(reply.tool_requests)
        self.exchanges.append(Exchange(reply, [outcome.result for outcome in outcomes]))
        shown = (Picture(None, content) for outcome in outcomes for content in outcome.pictures)
        self.world = replace(self.world, pictures=(*self.world.pictures, *shown))
        has_an_end = any(outcome.ends_turn for outcome in outcomes)
        return has_an_end and all(outcome.ends_turn or outcome.is_as_expected for outcome in outcomes)

    def _attempt(self, requests: Sequence[ToolRequest]) -> list[Outcome]:
        """Her decisions come first, so that she never says that a reminder is set when it is not."""
        decided = {
            number: self.actor.attempt(self.step, request.name, request.arguments)
            for number, request in enumerate(requests)
            if request.name == DECIDE
        }
        may_speak = all(outcome.is_done for outcome in decided.values())

        def run(request: ToolRequest) -> Outcome:
            act = self.actor.attempt if may_speak or request.name != SEND_MESSAGE else self.actor.withhold
            return act(self.step, request.name, request.arguments)

        return [decided.get(number) or run(request) for number, request in enumerate(requests)]

    def _speak(self, reply: Reply) -> None:
        """Plain text is one `send_message`. With no channel to say it in, it stays a thought."""
        turn = self.scene.turn
        if not reply.text and turn.is_prompted and not turn.tool_calls.filter(has_effect=True).exists():
            raise ModelError(f"The model gave neither text nor a tool call (finish_reason: {reply.finish_reason}).")
        if self.scene.channel and (words := speech_in(reply.text, self.scene)):
            outcome = self.actor.attempt(self.step, SEND_MESSAGE, quoted({"text": words}))
            if not outcome.ends_turn:
                raise AthenaError(f"Her reply could not be sent: {outcome.result}")
