"""Storing past messages in bulk. They wake nobody, and are sent to no socket."""

from collections.abc import Sequence
from dataclasses import dataclass
from datetime import datetime
from uuid import UUID

from channels_app import people, tombstones
from channels_app.keys import Key
from channels_app.models import Channel, Identity, Message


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


def store_history(channel: Channel, past: Sequence[Past], import_id: UUID | None = None) -> list[Message]:
    """Under the channel's lock. Returns the messages that were neither known nor forgotten."""
    known = set(
        channel.messages.filter(external_id__in=[each.id for each in past]).values_list("external_id", flat=True)
    )
    fresh = {each.id: each for each in reversed(_not_forgotten(channel, past)) if each.id not in known}
    speakers = _meet_speakers(channel, list(fresh.values()))
    return Message.objects.bulk_create(
        Message(
            channel=channel,
            external_id=each.id,
            sender=None if each.from_persona else speakers[each.key(channel)],
            sender_name=each.speaker,
            text=each.text,
            time=each.time,
            import_id=import_id,
        )
        for each in reversed(fresh.values())
    )


def correct_speakers(channel: Channel, past: Sequence[Past]) -> dict[Message, Identity | None]:
    """Under the channel's lock. Returns the imported messages that changed hands, each with whose it was."""
    given = {each.id: each for each in _not_forgotten(channel, past)}
    wrong = [
        (message, each)
        for message in channel.messages.filter(position=None, external_id__in=given).select_related("sender")
        for each in [given[message.external_id]]
        if (message.sender and message.sender.key) != (None if each.from_persona else each.key(channel))
    ]
    before = {message: message.sender for message, _ in wrong}
    speakers = _meet_speakers(channel, [each for _, each in wrong])
    for message, each in wrong:
        message.sender = None if each.from_persona else speakers[each.key(channel)]
    Message.objects.bulk_update(before, ["sender"])
    return before


def _meet_speakers(channel: Channel, past: Sequence[Past]) -> dict[Key, Identity]:
    names = {each.key(channel): each.speaker for each in past if not each.from_persona}
    speakers = {key: people.meet(persona_id=channel.persona_id, key=key, name=names[key]) for key in sorted(names)}
    # Old words do not bring back someone who has left since.
    members = {each.key(channel) for each in past if each.shows_membership} & speakers.keys()
    departures = {tombstones.of_membership(channel.key, key.id): speakers[key] for key in sorted(members)}
    left = tombstones.laid(channel.persona_id, departures)
    people.join(
        channel, [identity for stone, identity in departures.items() if stone not in left], is_from_history=True
    )
    return speakers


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
