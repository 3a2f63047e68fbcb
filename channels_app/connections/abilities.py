"""What she can do through a connection: supported by the platform, permitted by the operator, and available now."""

from dataclasses import dataclass
from datetime import datetime, timedelta
from functools import partial
from typing import Any

from django.utils import timezone

from athena.core import sql
from athena.core.language import tr, tr_phrase
from athena.core.phrases import phrase
from athena.core.rows import Columns
from channels_app.connections.services import plain_settings, state_of
from channels_app.models import Channel, Connection, ReplyWindow, Transport
from channels_app.platforms.description import ONLY_IF_OFFERED, Ability, Platform, Window
from channels_app.platforms.registry import described, platforms
from personas.presence import presence_of

OFFLINE = phrase("The connection is not online.")
FILES = (Ability.IMAGE, Ability.VIDEO, Ability.VOICE, Ability.STICKER)
MARKDOWN = "markdown"
DECLARABLE = (*FILES, Ability.QUOTE, *sorted(ONLY_IF_OFFERED), MARKDOWN)  # by a REST adapter or a socket's client
_NOT_IN = {"group": phrase("It does not work in a group."), "private": phrase("It does not work in a private chat.")}

_CONNECTION, _WINDOW = Columns(Connection), Columns(ReplyWindow)
_ROUTE = f"""
SELECT {_CONNECTION}, {_WINDOW}, channel.transport,
    EXISTS (SELECT FROM personas_presence WHERE persona_id = channel.persona_id AND is_muted),
    EXISTS (
        SELECT FROM channels_app_admission
        WHERE connection_id = connection.id AND state = 'blocked' AND kind = channel.kind
        AND subject = ANY(CASE channel.kind WHEN 'group' THEN ARRAY[channel.external_id] ELSE ARRAY(
            SELECT external_id FROM channels_app_membership JOIN channels_app_identity member ON member.id = identity_id
            WHERE channel_id = channel.id
        ) END)
    )
FROM channels_app_channel channel
LEFT JOIN channels_app_connection connection USING (persona_id, platform)
LEFT JOIN channels_app_replywindow replywindow ON replywindow.channel_id = channel.id
WHERE channel.id = %(channel)s
"""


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


def why_cannot(channel: Channel, reach: Reach | None, ability: Ability) -> str:
    """Empty if she can do it there. An outside program gets more than text only if it has said that it can use it."""
    if channel.transport != Transport.CONNECTION:
        unsaid = FILES if channel.transport == Transport.SOCKET else [Ability.QUOTE] * (reach is not None)
        if ability not in (unsaid if channel.abilities is None else channel.abilities):
            return tr_phrase("This chat does not take that.")
    return "" if reach is None or (standing := reach.abilities[ability]).may_queue else tr(standing.reason)


def renders_markdown(channel: Channel, reach: Reach | None) -> bool:
    """Of an outside program that has not said, we can tell only if it uses the name of a platform that we know."""
    if reach and channel.transport == Transport.CONNECTION:
        return reach.platform.renders_markdown
    if channel.abilities is not None:
        return MARKDOWN in channel.abilities
    return all(each.renders_markdown for each in platforms().values() if channel.platform in (each.key, each.name))


def abilities_of(connection: Connection) -> dict[Ability, AbilityState]:
    """Of the connection as a whole."""
    window = described(connection.adapter).window(plain_settings(connection), Channel.Kind.PRIVATE)
    limit = (
        phrase("Only while someone's latest message can still be answered.") if window and not window.may_push else ""
    )
    return _abilities(connection, {Ability.PROACTIVE: limit}, is_muted=presence_of(connection.persona_id).is_muted)


def _abilities(connection: Connection, limits: dict[Ability, str], *, is_muted: bool) -> dict[Ability, AbilityState]:
    platform, state = described(connection.adapter), state_of(connection)[0]

    def standing(ability: Ability) -> AbilityState:
        reasons: list[Any] = [
            platform.why_lacks(ability),
            ability in connection.withheld and phrase("The operator has not permitted it."),
            state == Connection.State.OFF and phrase("The connection is switched off."),
            ability == Ability.PROACTIVE and is_muted and phrase("She is muted."),
            connection.lacking.get(ability),
            limits.get(ability),
            state != Connection.State.ONLINE and OFFLINE,
        ]
        return AbilityState(
            not platform.why_lacks(ability), ability not in connection.withheld, next(filter(None, reasons), "")
        )

    return {ability: standing(ability) for ability in Ability}


def _in_use(found: Connection | None, transport: str) -> Connection | None:
    """The connection that replies leave by, in a channel whose latest message came by that transport."""
    if found is None or transport_of(found) != transport:
        return Connection(is_enabled=False) if transport == Transport.CONNECTION else None  # it was deleted
    return found if found.is_enabled or transport == Transport.CONNECTION else None


def transport_of(connection: Connection) -> str:
    return Transport.OUTBOX if described(connection.adapter).serves_outbox else Transport.CONNECTION


def ask_reach(channel: Channel) -> sql.Pending[Reach | None]:
    """None for a channel that an outside adapter polls for, or that a socket reads."""
    return sql.query(_ROUTE, lambda rows: _reach(channel.kind, rows), channel=channel.pk)


def _reach(kind: str, rows: sql.Rows) -> Reach | None:
    if not rows:
        return None
    *window, transport, is_muted, is_blocked = rows[0][-len(ReplyWindow._meta.concrete_fields) - 3 :]
    if (connection := _in_use(_CONNECTION.first(rows), transport)) is None:
        return None
    platform, latest = described(connection.adapter), _WINDOW.first([tuple(window)])
    rule, abilities = (
        platform.window(plain_settings(connection), kind),
        partial(_abilities, connection, is_muted=is_muted),
    )
    if connection.pk and is_blocked:
        return Reach(platform, abilities(dict.fromkeys(Ability, phrase("The operator has blocked this chat."))))
    elsewhere = {each: _NOT_IN[kind] for each, only in platform.only_in.items() if only != kind}
    if rule is None:
        return Reach(platform, abilities(elsewhere), latest)
    if why := _why_closed(rule, latest, timezone.now()):
        limits = elsewhere if rule.may_push else dict.fromkeys(Ability, why)
        return Reach(platform, abilities(limits), replies_left=None if rule.may_push else 0)
    assert latest is not None
    closes_at = latest.opened_at + timedelta(minutes=rule.minutes)
    return Reach(platform, abilities(elsewhere), latest, rule.replies - latest.used, closes_at)


def _why_closed(rule: Window, latest: ReplyWindow | None, now: datetime) -> str:
    if latest is None or now >= latest.opened_at + timedelta(minutes=rule.minutes):
        return tr_phrase("The platform allows a reply only within {} minutes of someone's message.", rule.minutes)
    return (
        tr_phrase("The platform allows only {} replies until someone writes again.", rule.replies)
        if latest.used >= rule.replies
        else ""
    )
