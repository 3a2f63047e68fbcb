"""Storing past messages in bulk. They wake nobody, and are sent to no socket."""

from collections.abc import Sequence
from dataclasses import dataclass
from datetime import datetime

from channels_app import people, tombstones
from channels_app.keys import Key
from channels_app.models import Channel, Message


@dataclass(frozen=True)
class Past:
    id: str
    speaker: str
    time: datetime
    text: str
    from_persona: bool = False
    identity: str = ""  # platform:id; by default the speaker, on the channel's platform
    shows_membership: bool = True  # an old message that is only quoted does not: its speaker may have left

    def key(self, channel: Channel) -> Key:
        return Key(*self.identity.split(":", 1)) if self.identity else Key(channel.platform, self.speaker)


def store_history(channel: Channel, past: Sequence[Past]) -> list[Message]:
    """Under the channel's lock. Returns the messages that were neither known nor forgotten."""
    known = set(
        channel.messages.filter(external_id__in=[each.id for each in past]).values_list("external_id", flat=True)
    )
    fresh = {each.id: each for each in reversed(_not_forgotten(channel, past)) if each.id not in known}
    names = {each.key(channel): each.speaker for each in fresh.values() if not each.from_persona}
    speakers = {key: people.meet(persona_id=channel.persona_id, key=key, name=names[key]) for key in sorted(names)}
    # Old words do not bring back someone who has left since.
    members = {each.key(channel) for each in fresh.values() if each.shows_membership} & speakers.keys()
    departures = {tombstones.of_membership(channel.key, key.id): speakers[key] for key in sorted(members)}
    left = tombstones.laid(channel.persona_id, departures)
    people.join(channel, [identity for stone, identity in departures.items() if stone not in left])
    return Message.objects.bulk_create(
        Message(
            channel=channel,
            external_id=each.id,
            sender=None if each.from_persona else speakers[each.key(channel)],
            sender_name=each.speaker,
            text=each.text,
            time=each.time,
        )
        for each in reversed(fresh.values())
    )


def _not_forgotten(channel: Channel, past: Sequence[Past]) -> list[Past]:
    """Forgetting a person or a channel covers all that they said before it, imported by then or not."""
    whole = tombstones.of_channel(channel.key)
    own = [tombstones.of_message(channel.key, each.id) for each in past]
    speakers = [tombstones.of_person(each.key(channel)) for each in past]
    laid = tombstones.laid(channel.persona_id, {whole, *own, *speakers})
    return [
        each
        for each, message, speaker in zip(past, own, speakers, strict=True)
        if message not in laid and all(each.time > laid[stone] for stone in (whole, speaker) if stone in laid)
    ]
