"""`persona_platform`: what she can do where she is, and which accounts are hers."""

from typing import Any

from athena.core import sql
from athena.core.language import dated, tr
from athena.mind.hooks import hook
from athena.mind.registry import Arguments, Result, Scene, Tool
from athena.safety.rules import Level
from channels_app.connections.abilities import AbilityState, abilities_of, ask_reach
from channels_app.connections.services import state_of
from channels_app.models import Connection, Transport
from channels_app.platforms.description import Ability
from channels_app.platforms.registry import described

_ANY_ACCOUNT = """
SELECT FROM channels_app_connection WHERE persona_id = %(persona)s UNION ALL
SELECT FROM channels_app_account WHERE persona_id = %(persona)s
"""


def read_platforms(scene: Scene, arguments: Arguments) -> Result:
    """Nothing here names another chat or person."""
    connected = [
        {
            "site": described(each.adapter).title,
            "handle": each.account,
            "connected": state_of(each)[0] == Connection.State.ONLINE,
        }
        | _in_words(abilities_of(each))
        for each in scene.persona.connections.all()
    ]
    registered = [
        {"site": each.site, "handle": each.handle, "url": each.url, "note": each.note, "connected": False}
        | {"can": [], "cannot": {"anything": tr("It is yours, but you cannot read or write there.")}}
        for each in scene.persona.accounts.all()
    ]
    data: dict[str, Any] = {"accounts": connected + registered}
    if scene.channel and (reach := ask_reach(scene.channel).get()):
        data["here"] = _in_words(reach.abilities) | {"longest_message": reach.platform.longest}
        if reach.closes_at:
            until = reach.closes_at.astimezone(scene.now().tzinfo)
            data["here"] |= {"replies_left": reach.replies_left, "replies_until": dated(until, "%H:%M")}
    elif scene.channel:
        data["here"] = {"can": ["text", *(each for each in Ability if scene.can(each))]}
    return Result(data)


def _in_words(abilities: dict[Ability, AbilityState]) -> dict[str, Any]:
    return {
        "can": [ability for ability, standing in abilities.items() if standing.is_available],
        "cannot": {ability: tr(standing.reason) for ability, standing in abilities.items() if standing.reason},
    }


def _ask_has_accounts(scene: Scene) -> sql.Pending[bool]:
    return scene.once("has accounts", lambda: sql.query(_ANY_ACCOUNT, bool, persona=scene.persona.pk))


@hook
def turn_starting(scene: Scene) -> None:
    """Asked this early, it is sent along with the turn's first reads."""
    if scene.channel is None or scene.channel.transport != Transport.CONNECTION:
        _ask_has_accounts(scene)


@hook
def tools() -> list[Tool]:
    return [
        Tool(
            "persona_platform",
            "Read what you can send in this chat just now, and which accounts are yours.",
            Arguments,
            read_platforms,
            level=Level.SAFE,
            is_read_only=True,
            applies=lambda scene: bool(scene.reach) or _ask_has_accounts(scene).get(),
        )
    ]
