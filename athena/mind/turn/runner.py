"""Running turns. `run_turn` is one whole turn, from top to bottom."""

from dataclasses import replace
from datetime import datetime

from django.db import Error
from django.utils import timezone

from athena.core import leases, logs, table_cache
from athena.core.language import speaking
from athena.core.leases import LeaseLost
from athena.core.phrases import phrase
from athena.llm import budgets, routing
from athena.llm.models import Task
from athena.llm.types import ModelNotReady, ModelUnavailable, Profile
from athena.mind import stimuli
from athena.mind.context import picture_descriptions
from athena.mind.life import approaches
from athena.mind.models import LaneLease, Turn
from athena.mind.turn import actions, claim, endings
from athena.mind.turn.claim import Lane
from athena.mind.turn.drafts import Drafts
from athena.mind.turn.model_calls import ModelCaller
from athena.mind.turn.tool_calls import ToolRunner
from athena.mind.turn.turn_context import TurnContext
from personas.errors import AthenaError


def run_turn(lane: Lane, profiles: list[Profile]) -> None:
    # Claim: the turn takes the stimuli that wait in its lane.
    scene = lane.open_turn()
    most_calls, payers = scene.options.max_model_calls, claim.payers_among(scene.stimuli)
    if (left := approaches.calls_left(scene.stimuli)) is not None:  # a task would cost many more
        options = scene.options.model_copy(update={"tasks_at_once": 0})
        scene, most_calls = replace(scene, options=options), max(min(most_calls, left), 1)
    with logs.during_turn(scene.turn.pk):
        try:
            with speaking(scene.persona.language), budgets.paid_by(payers), Drafts(scene) as drafts:
                tools, model = ToolRunner(scene, lane.lease), ModelCaller(scene, lane.lease, profiles, drafts)
                # Load: the chat, her memories and her tools.
                context = TurnContext(scene, tools, profiles[0])
                for calls_left in reversed(range(most_calls)):
                    # Render the prompt, and call the model.
                    reply = model.call(context, is_last=calls_left == 0)
                    if calls_left and not tools.held and (unsent := model.overtaken(reply)):
                        lane.catch_up(scene)
                        context.load_again(unsent)
                    # Act: send her words, or run her tools and go round again with their results.
                    elif actions.carry_out(reply, model.step, tools, context):
                        break
                    table_cache.check_again()
                else:
                    raise AthenaError(phrase("She was still using tools after {} model calls.", most_calls))
        except (LeaseLost, Error):
            raise  # the next holder of the lease decides whether it is safe to run again
        except Exception as error:
            endings.finish(lane, scene, error)
        else:
            # Finish: close the trace, and let go of the lane.
            endings.finish(lane, scene)
            picture_descriptions.describe_soon(context.undescribed())


def run_lane(persona_id: int, channel_id: int | None) -> None:
    """Turn after turn, while something is due. A lane is one channel, or her turns with no channel."""
    try:
        while (due_at := _visit(persona_id, channel_id)) and due_at <= timezone.now():
            pass
    except (LeaseLost, ModelNotReady):
        return  # the sweep finds what is left
    if due_at:
        stimuli.enqueue_lane(persona_id, channel_id, due_at)


def unattended_lanes() -> set[tuple[int, int | None]]:
    running = Turn.objects.filter(state=Turn.State.RUNNING, is_delegated=False).order_by()
    lanes = {*(row[:2] for row in stimuli.all_due()), *running.values_list("persona_id", "channel_id")}
    held = LaneLease.objects.exclude(leases.is_free()).values_list("persona_id", "channel_id")
    return lanes.difference(held) if lanes else lanes


def _visit(persona_id: int, channel_id: int | None) -> datetime | None:
    """Runs a turn if one is due, and returns when the next is."""
    with table_cache.in_use(), claim.lane(persona_id, channel_id) as lane:
        if lane is None:
            return None  # its holder looks again after letting go
        if lane.has_unsettled_turns:
            endings.settle_earlier_turns(lane)
        if lane.is_due and (hold := approaches.hold_for(lane.waiting, lane.channel)):
            endings.hold_back(lane, hold)
        elif lane.is_due:
            try:
                profiles = routing.profiles_for(
                    Task.REPLY, persona_id, lane.channel.endpoint_id if lane.channel else None
                )
            except ModelNotReady:
                raise
            except AthenaError as error:
                endings.finish(lane, lane.open_turn(), ModelUnavailable(str(error)))
            else:
                run_turn(lane, profiles)
        return lane.release().get()
