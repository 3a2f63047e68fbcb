"""Finding work that nobody holds, so that an emptied Redis or a dead worker loses nothing."""

from athena.mind import controls, lanes, naps, retries, stimuli, timers
from athena.safety import confirmations, policy
from channels_app import events, media, outbox
from channels_app.connections import departures


def sweep() -> None:
    controls.wake_those_who_have_slept()
    naps.end_those_due()
    retries.release_those_due()
    timers.fire_due_timers()
    for persona_id, channel_id in lanes.unattended_lanes():
        stimuli.ring_lane(persona_id, channel_id)
    outbox.expire_claims()
    departures.give_up_on_stale()
    media.drop_old_content()
    confirmations.expire()
    events.prune()
    policy.in_force()  # so that a valid edit is kept, and a bad one logged, even while she is idle
