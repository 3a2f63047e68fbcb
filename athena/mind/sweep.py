"""Finding work that nobody holds, so that an emptied Redis or a dead worker loses nothing."""

from athena.mind import stimuli
from athena.mind.life import controls, days, naps, timers
from athena.mind.turn import retries, runner
from athena.safety import confirmations
from channels_app import events, media, outbox
from channels_app.connections import deliveries


def sweep() -> None:
    controls.wake_those_who_have_slept()
    naps.end_those_due()
    days.sweep()
    retries.release_those_due()
    timers.fire_due_timers()
    for persona_id, channel_id in runner.unattended_lanes():
        stimuli.enqueue_lane(persona_id, channel_id)
    outbox.expire_claims()
    deliveries.give_up_on_stale()
    media.drop_old_content()
    confirmations.expire()
    events.prune()
