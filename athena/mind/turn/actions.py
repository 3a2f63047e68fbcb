"""Carrying out a model's reply: plain text is speech, and anything else is tool calls."""

from collections.abc import Sequence

from athena.core.phrases import phrase
from athena.core.text import quoted
from athena.llm.types import ModelError, Reply, ToolRequest
from athena.mind.models import Step, Stimulus
from athena.mind.registry import DECIDE, SEND_MESSAGE, Scene
from athena.mind.turn import own_time
from athena.mind.turn.reply_text import spoken
from athena.mind.turn.tool_calls import Outcome, ToolRunner
from athena.mind.turn.turn_context import TurnContext
from channels_app.models import Channel
from personas.errors import AthenaError

MAX_CALLS_IN_A_REPLY = 16


def carry_out(reply: Reply, step: Step, tools: ToolRunner, context: TurnContext) -> bool:
    """Returns whether the turn is over."""
    if not reply.tool_requests or tools.scene.is_woken_by(Stimulus.MORNING, Stimulus.EVENING):
        _speak(reply, step, tools)
        return True
    del reply.tool_requests[MAX_CALLS_IN_A_REPLY:]
    context.add_round(reply, outcomes := _run(reply.tool_requests, step, tools))
    has_an_end = any(outcome.ends_turn for outcome in outcomes)
    return has_an_end and all(outcome.ends_turn or outcome.is_as_expected for outcome in outcomes)


def speech_in(text: str, scene: Scene) -> str:
    """Of a plain answer. In a group, words beside a marker of silence are her reason for it, and stay a thought."""
    found = spoken(text, scene.persona.names, scene.speakers())
    is_in_a_group = scene.channel is not None and scene.channel.kind == Channel.Kind.GROUP
    return "" if found.is_marked_silent and is_in_a_group else found.words


def _speak(reply: Reply, step: Step, tools: ToolRunner) -> None:
    """Plain text is one `send_message`. With no channel it stays a thought, unless it is her own time."""
    scene = tools.scene
    if not reply.text and scene.turn.is_prompted and not scene.turn.tool_calls.filter(has_effect=True).exists():
        raise ModelError(
            phrase("The model gave neither text nor a tool call (finish_reason: {}).", reply.finish_reason)
        )
    if scene.is_woken_by(*Stimulus.HER_OWN_TIME) and speech_in(reply.text, scene):
        with tools.lease.fence():
            own_time.keep(scene, reply.text)
    elif scene.channel and (words := speech_in(reply.text, scene)):
        outcome = tools.attempt(step, SEND_MESSAGE, quoted({"text": words}))
        if not outcome.ends_turn:
            raise AthenaError(phrase("Her reply could not be sent: {}", outcome.result))


def _run(requests: Sequence[ToolRequest], step: Step, tools: ToolRunner) -> list[Outcome]:
    """Her decisions come first, so that she never says that a reminder is set when it is not."""
    decided = {
        number: tools.attempt(step, request.name, request.arguments)
        for number, request in enumerate(requests)
        if request.name == DECIDE
    }
    may_speak = all(outcome.is_done for outcome in decided.values())

    def run(request: ToolRequest) -> Outcome:
        act = tools.attempt if may_speak or request.name != SEND_MESSAGE else tools.withhold
        return act(step, request.name, request.arguments)

    return [decided.get(number) or run(request) for number, request in enumerate(requests)]
