"""What she can do through a connection: supported by the platform, permitted by the operator, and available now."""

from dataclasses import dataclass
from datetime import datetime, timedelta
from typing import Any

from django.db.models import QuerySet
from django.utils import timezone

from athena.core.language import tr
from athena.core.statements import first, prepared
from channels_app.connections.admissions import is_blocked
from channels_app.connections.services import plain_settings, state_of
from channels_app.models import Channel, Connection, ReplyWindow, Transport
from channels_app.platforms.description import Ability, Platform, Window
from channels_app.platforms.registry import described
from personas.presence import presence_of

OFFLINE = "The connection is not online."


@dataclass(frozen=True)
class AbilityState:
    is_supported: bool
    is_permitted: bool
    reason: str  # why it is not available now; empty if it is

    @property
    def is_available(self) -> bool:
        return not self.reason

    @property
    def may_queue(self) -> bool:
        """A reply can wait out a short break."""
        return self.reason in ("", OFFLINE)


@dataclass(frozen=True)
class Reach:
    """How things stand in one channel."""

    platform: Platform
    abilities: dict[Ability, AbilityState]
    window: ReplyWindow | None = None  # while it is open
    replies_left: int | None = None  # None: no limit
    closes_at: datetime | None = None

    def why_not(self, kind: str, *, is_proactive: bool) -> str:
        """Why she cannot write at all; empty if she can."""
        here = self.abilities[Ability(kind)]
        why = (not here.may_queue and here.reason) or (is_proactive and self.abilities[Ability.PROACTIVE].reason)
        return tr(why or "")


def abilities_of(connection: Connection, limits: dict[Ability, str] | None = None) -> dict[Ability, AbilityState]:
    """`limits` are one channel's. Without them, it is about the connection as a whole."""
    platform, state = described(connection.adapter), state_of(connection)[0]
    if limits is None:
        window = platform.window(plain_settings(connection), Channel.Kind.PRIVATE)
        limits = (
            {Ability.PROACTIVE: "Only while someone's latest message can still be answered."}
            if window and not window.may_push
            else {}
        )
    is_muted = presence_of(connection.persona_id).is_muted

    def standing(ability: Ability) -> AbilityState:
        reasons: list[Any] = [
            platform.lacks.get(ability),
            ability in connection.withheld and "The operator has not permitted it.",
            state == Connection.State.OFF and "The connection is switched off.",
            ability == Ability.PROACTIVE and is_muted and "She is muted.",
            connection.lacking.get(ability),
            limits.get(ability),
            state != Connection.State.ONLINE and OFFLINE,
        ]
        return AbilityState(
            ability not in platform.lacks, ability not in connection.withheld, next(filter(None, reasons), "")
        )

    return {ability: standing(ability) for ability in Ability}


def connection_of(channel: Channel) -> Connection | None:
    """The one that her replies there leave by, if any."""
    if channel.pk is None or channel.transport == Transport.SOCKET:
        return None
    found = first(_on_platform(channel.persona_id, channel.platform))
    if found is None or transport_of(found) != channel.transport:
        is_orphan = channel.transport == Transport.CONNECTION  # its connection was deleted
        return Connection(persona_id=channel.persona_id, is_enabled=False) if is_orphan else None
    return found if found.is_enabled or channel.transport == Transport.CONNECTION else None


def transport_of(connection: Connection) -> str:
    return Transport.OUTBOX if described(connection.adapter).serves_outbox else Transport.CONNECTION


def reach_of(channel: Channel) -> Reach | None:
    """None for a channel that an outside adapter polls for, or that a socket reads."""
    connection = connection_of(channel)
    if connection is None:
        return None
    platform, latest = described(connection.adapter), first(_latest_window(channel.pk))
    rule = platform.window(plain_settings(connection), channel.kind)
    if connection.pk and is_blocked(connection, channel):
        return Reach(platform, abilities_of(connection, dict.fromkeys(Ability, "The operator has blocked this chat.")))
    if rule is None:
        return Reach(platform, abilities_of(connection, {}), latest)
    if why := _why_closed(rule, latest, timezone.now()):
        limits = {} if rule.may_push else dict.fromkeys(Ability, why)
        return Reach(platform, abilities_of(connection, limits), replies_left=None if rule.may_push else 0)
    assert latest is not None
    closes_at = latest.opened_at + timedelta(minutes=rule.minutes)
    return Reach(platform, abilities_of(connection, {}), latest, rule.replies - latest.used, closes_at)


def _why_closed(rule: Window, latest: ReplyWindow | None, now: datetime) -> str:
    if latest is None or now >= latest.opened_at + timedelta(minutes=rule.minutes):
        return tr("The platform allows a reply only within {} minutes of someone's message.", rule.minutes)
    return (
        tr("The platform allows only {} replies until someone writes again.", rule.replies)
        if latest.used >= rule.replies
        else ""
    )


@prepared
def _on_platform(persona_id: int, platform: str) -> QuerySet[Connection]:
    return Connection.objects.filter(persona=persona_id, platform=platform)


@prepared
def _latest_window(channel_id: int) -> QuerySet[ReplyWindow]:
    return ReplyWindow.objects.filter(channel=channel_id)
