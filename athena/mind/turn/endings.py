"""Closing a turn: one that ran to its end, one that failed, or one whose worker died."""

import logging
from datetime import timedelta

from django.db.models import F, Q
from django.utils import timezone

from athena.core.phrases import phrase
from athena.mind import plugins
from athena.mind.life.approaches import Hold
from athena.mind.models import Stimulus, Turn
from athena.mind.registry import Scene
from athena.mind.traces import trace_store
from athena.mind.turn import retries
from athena.mind.turn.claim import Lane
from personas.errors import AthenaError

MAX_INTERRUPTIONS = 3

logger = logging.getLogger(__name__)


def finish(lane: Lane, scene: Scene, error: Exception | None = None) -> None:
    turn, tells_plugins = scene.turn, plugins.is_heard("turn_finished")
    if isinstance(error, AthenaError):
        logger.warning("Turn %s failed: %s", turn.pk, error)
    elif error:
        logger.error("Turn %s failed", turn.pk, exc_info=error)
        error = AthenaError(phrase("An internal error ({}). The server's log has the details.", type(error).__name__))
    with lane.lease.fence():
        trace_store.close(turn, Turn.State.FAILED if error else Turn.State.DONE, str(error or ""))
        if error:
            retries.plan(turn, error)
        if not tells_plugins:  # they are done with one turn before the next begins
            lane.release()
    if tells_plugins:
        turn.refresh_from_db()
        plugins.call("turn_finished", Scene(scene.persona, scene.channel, turn, scene.options))


def hold_back(lane: Lane, hold: Hold) -> None:
    """What does not happen at all leaves a turn with no steps, which says why."""
    if hold.until:
        until = max(hold.until, timezone.now() + timedelta(seconds=10))
        Stimulus.objects.filter(pk__in=[each.pk for each in lane.waiting]).update(due_at=until)
        return
    turn = lane.open_turn().turn
    with lane.lease.fence():
        trace_store.close(turn, Turn.State.DONE, hold.why)


def settle_earlier_turns(lane: Lane) -> None:
    """We hold the lease, so a turn that is still marked as running has lost its worker."""
    turns = Turn.objects.filter(persona=lane.persona_id, channel=lane.channel_id, is_delegated=False).order_by()
    unsettled = list(turns.filter(Q(state=Turn.State.RUNNING) | Q(retry_at__isnull=False)))
    for turn in unsettled:
        if turn.state == Turn.State.RUNNING:
            with lane.lease.fence():
                _close_cut_off(turn)
    lane.read()
    if lane.is_due and (failed := [turn for turn in unsettled if turn.retry_at]):
        for turn in failed:
            retries.release(turn)  # what came first is answered first
        lane.read()


def _close_cut_off(turn: Turn) -> None:
    trace_store.note_cut_off(turn)
    if turn.tool_calls.filter(has_effect=True).exists():
        trace_store.close(
            turn, Turn.State.UNKNOWN, phrase("It was cut off after it had begun to act, so it is not repeated.")
        )
    elif turn.stimuli.filter(interruptions__gte=MAX_INTERRUPTIONS - 1).exists():
        trace_store.close(turn, Turn.State.FAILED, phrase("It was cut off {} times.", MAX_INTERRUPTIONS))
    else:
        turn.stimuli.update(turn=None, interruptions=F("interruptions") + 1)
        trace_store.close(turn, Turn.State.INTERRUPTED, phrase("It was cut off before any effect, and is run again."))
