"""The switches beside a server, skill, plugin or service: for all personas, for her, or for one of her channels."""

from collections import defaultdict
from typing import Any

from django.db.models import F
from django.http import HttpRequest
from django.shortcuts import get_object_or_404
from django.utils.translation import gettext_noop

from athena.console.pages import attempt, number_in
from athena.console.settings.options import owner_in
from athena.mind import switches
from athena.mind.models import Switch
from channels_app.models import Channel
from personas.models import Persona

CHANNELS_OFFERED = 200


def flipped(request: HttpRequest, persona: Persona) -> bool:
    verb = next((each for each in ("on", "off", "inherit") if each in request.POST), None)
    if verb:
        subject, (owner, channel) = request.POST[verb], _place(request, persona)
        is_on = {"on": True, "off": False, "inherit": None}[verb]

        def flip() -> None:
            switches.flip(subject, persona=owner, channel=channel, is_on=is_on)

        attempt(request, flip, gettext_noop("Settings saved."), channel or owner, detail=f"{subject}: {verb}")
    return verb is not None


def switchboard(request: HttpRequest, persona: Persona) -> dict[str, Any]:
    owner, channel = _place(request, persona)
    exceptions = defaultdict(list)
    for each in (
        Switch.objects.filter(persona=persona, channel__isnull=False).select_related("channel")
        if owner and not channel
        else []
    ):
        exceptions[each.subject].append(each)
    return {
        "owner": owner,
        "channel": channel,
        "channels": persona.channels.order_by(F("last_message_at").desc(nulls_last=True))[:CHANNELS_OFFERED],
        "switched_off": switches.switched_off(owner and owner.pk, channel and channel.pk),
        "set_here": set(Switch.objects.filter(persona=owner, channel=channel).values_list("subject", flat=True)),
        "exceptions": list(exceptions.items()),
    }


def _place(request: HttpRequest, persona: Persona) -> tuple[Any, Any]:
    if pk := number_in(request, "channel"):
        channel: Channel = get_object_or_404(persona.channels, pk=pk)
        return persona, channel
    return owner_in(request, persona), None
