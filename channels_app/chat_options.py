"""A channel's own options. Each wins over the persona's, and one that it does not have is inherited."""

from collections.abc import Mapping
from datetime import datetime
from typing import Any

from django.db import transaction

from athena.core.phrases import phrase
from channels_app import chats
from channels_app.models import Channel
from personas import config, quiet_hours
from personas.errors import Invalid
from personas.options import PER_CHANNEL, Options


def options_in(persona_id: int, channel: Channel | None) -> Options:
    hers = config.options_for(persona_id)
    return hers.model_copy(update=channel.options) if channel and channel.options else hers


def sources_in(channel: Channel) -> dict[str, str]:
    """Where each value comes from: the `channel`, the `persona`, the `installation` or the `default`."""
    inherited = config.sources_for(channel.persona_id)
    return {key: "channel" if key in channel.options else inherited[key] for key in PER_CHANNEL}


@transaction.atomic
def change(channel: Channel, changes: Mapping[str, Any]) -> None:
    """`None` as a value goes back to the inherited one."""
    config.check_changes(changes)
    for key in changes.keys() - PER_CHANNEL:
        raise Invalid(phrase("A chat can have its own only of these: {}.", ", ".join(PER_CHANNEL)), field=key)
    own = Channel.objects.select_for_update(no_key=True).get(pk=channel.pk).options | changes
    chats.change_settings(channel, options={key: value for key, value in own.items() if value is not None})


def end_of_quiet_hours(channel: Channel, now: datetime) -> datetime | None:
    """None outside them."""
    options = options_in(channel.persona_id, channel)
    return quiet_hours.end_of(options.quiet_hours, now.astimezone(chats.zone_of(channel, options)))
