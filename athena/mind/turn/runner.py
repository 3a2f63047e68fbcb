"""Working through one lane's stimuli, turn by turn, and picking up after turns that were cut off."""

import logging

from django.db import Error
from django.db.models import F, Q, QuerySet
from django.utils import timezone

from athena.core import logs
from athena.core.statements import prepared
from athena.llm import routing
from athena.llm.models import Task
from athena.llm.types import ModelNotReady, ModelUnavailable
from athena.mind import leases, plugins, stimuli
from athena.mind.leases import Held, LeaseLost
from athena.mind.models import Turn
from athena.mind.registry import Scene
from athena.mind.traces import trace_store
from athena.mind.turn import claim, loop, retries
from personas.config import options_for
from personas.errors import AthenaError

MAX_INTERRUPTIONS = 3
logger = logging.getLogger(__name__)


def run_lane(persona_id: int, channel_id: int | None) -> None:
    """A worker that finds the lane held just leaves: the holder looks again after letting go."""
    while True:
        with leases.hold(persona_id, channel_id) as lease:
            if lease is None:
                return
            try:
                unsettled = _unsettled(persona_id, channel_id)
                _recover(lease, [turn for turn in unsettled if turn.state == Turn.State.RUNNING])
                if _is_due(persona_id, channel_id):
                    for failed in (turn for turn in unsettled if turn.retry_at):
                        retries.release(failed)  # what came first is answered first
                    _take_turn(lease, persona_id, channel_id)
            except (LeaseLost, ModelNotReady):
                return
        due_at = stimuli.next_due(persona_id, channel_id)
        if due_at is None:
            return
        if due_at > timezone.now():
            stimuli.enqueue_lane(persona_id, channel_id, due_at)
            return


def unattended_lanes() -> set[tuple[int, int | None]]:
    due = stimuli.able_to_wake_her().filter(due_at__lte=timezone.now()).order_by()
    running = Turn.objects.filter(state=Turn.State.RUNNING, is_delegated=False).order_by()
    lanes: set[tuple[int, int | None]] = set(
        due.values_list("persona_id", "channel_id").union(running.values_list("persona_id", "channel_id"))
    )
    return lanes - leases.held_lanes() if lanes else lanes


def _is_due(persona_id: int, channel_id: int | None) -> bool:
    due_at = stimuli.next_due(persona_id, channel_id)
    return due_at is not None and due_at <= timezone.now()


def _take_turn(lease: Held, persona_id: int, channel_id: int | None) -> None:
    try:
        profiles = routing.profiles_for(Task.REPLY, persona_id)
    except ModelNotReady:
        raise
    except AthenaError as error:
        _finish(lease, claim.begin(lease, persona_id, channel_id)[0], ModelUnavailable(str(error)))
        return
    turn, taken = claim.begin(lease, persona_id, channel_id)
    with logs.during_turn(turn.pk):
        try:
            loop.run(turn, taken, lease, profiles)
        except (LeaseLost, Error):
            raise  # the next holder of the lease decides whether it is safe to run again
        except AthenaError as error:
            logger.warning("Turn %s failed: %s", turn.pk, error)
            _finish(lease, turn, error)
        except Exception as error:
            logger.exception("Turn %s failed", turn.pk)
            cause = f"An internal error ({type(error).__name__}). The server's log has the details."
            _finish(lease, turn, AthenaError(cause))
        else:
            _finish(lease, turn)


def _finish(lease: Held, turn: Turn, error: AthenaError | None = None) -> None:
    with lease.fence():
        trace_store.close(turn, Turn.State.FAILED if error else Turn.State.DONE, str(error or ""))
        if error:
            retries.plan(turn, error)
    if plugins.is_heard("turn_finished"):
        turn.refresh_from_db()
        plugins.call("turn_finished", Scene(turn.persona, turn.channel, turn, options_for(turn.persona_id)))


def _recover(lease: Held, running: list[Turn]) -> None:
    """We hold the lease, so a turn that is still marked as running has lost its worker."""
    for turn in running:
        with lease.fence():
            trace_store.note_cut_off(turn)
            if turn.tool_calls.filter(has_effect=True).exists():
                trace_store.close(
                    turn, Turn.State.UNKNOWN, "It was cut off after it had begun to act, so it is not repeated."
                )
            elif turn.stimuli.filter(interruptions__gte=MAX_INTERRUPTIONS - 1).exists():
                trace_store.close(turn, Turn.State.FAILED, f"It was cut off {MAX_INTERRUPTIONS} times.")
            else:
                turn.stimuli.update(turn=None, interruptions=F("interruptions") + 1)
                trace_store.close(turn, Turn.State.INTERRUPTED, "It was cut off before any effect, and is run again.")


@prepared
def _unsettled(persona_id: int, channel_id: int | None) -> QuerySet[Turn]:
    turns = Turn.objects.filter(Q(state=Turn.State.RUNNING) | Q(retry_at__isnull=False), is_delegated=False)
    return turns.order_by().filter(persona=persona_id, channel=channel_id)
