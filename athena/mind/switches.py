"""Where an MCP server, skill, plugin or service is on. A channel's switch wins over hers, and hers over everyone's."""

from typing import Any

from django.db.models import F, Q

from athena.core.table_cache import cached
from athena.mind.models import Switch
from channels_app.models import Channel
from personas.errors import Invalid
from personas.models import Persona

KINDS = ("mcp", "skill", "plugin", "service")


def switched_off(persona_id: int | None, channel_id: int | None) -> set[str]:
    here = {subject: is_on for channel, subject, is_on in _widest_first(persona_id) if channel in (None, channel_id)}
    return {subject for subject, is_on in here.items() if not is_on}


@cached(Switch)
def _widest_first(persona_id: int | None) -> list[tuple[int | None, str, bool]]:
    rows = Switch.objects.filter(Q(persona=None) | Q(persona=persona_id))
    rows = rows.order_by(F("persona_id").asc(nulls_first=True), F("channel_id").asc(nulls_first=True))
    return list(rows.values_list("channel", "subject", "is_on"))


def flip(subject: str, *, persona: Persona | None, channel: Channel | None, is_on: bool | None) -> None:
    """None goes back to the wider switch."""
    kind, _, name = subject.partition(":")
    if kind not in KINDS or not 0 < len(name) <= 100 or (kind == "plugin" and name.startswith("athena.")):
        raise Invalid(f"Give KIND:NAME, where KIND is one of {', '.join(KINDS)}.", field="subject")
    place: dict[str, Any] = {"subject": subject, "persona": persona, "channel": channel}
    if is_on is None:
        Switch.objects.filter(**place).delete()
    else:
        Switch.objects.update_or_create(**place, defaults={"is_on": is_on})
