"""discord.py's client, aimed at one connection's address, with its events kept in order in one queue."""

import asyncio
from collections.abc import Callable, Mapping
from typing import Any, NamedTuple

import discord
from discord.gateway import DiscordWebSocket
from discord.http import Route

from athena.core.network.sessions import Connector

_EVENTS = {
    "connect",
    "disconnect",
    "resumed",
    "ready",
    "message",
    "raw_message_delete",
    "raw_bulk_message_delete",
    "raw_member_remove",
    "raw_message_edit",
    "raw_reaction_add",
}


class Doubt(NamedTuple):
    """Someone may have lost sight of a channel of this server: this person, or else anyone."""

    server: int
    person: str | None = None


class Client(discord.Client):
    def __init__(self, settings: Mapping[str, Any]) -> None:
        super().__init__(
            intents=discord.Intents(guilds=True, messages=True, message_content=True, members=True, reactions=True),
            allowed_mentions=discord.AllowedMentions.none(),
            connector=Connector(settings["proxy"], limit=0),
            chunk_guilds_at_startup=False,
            guild_ready_timeout=0.5,
            max_messages=None,
            max_ratelimit_timeout=30,
        )
        self.events: asyncio.Queue[tuple[str, Any]] = asyncio.Queue()
        self._last: tuple[str, Any] | None = None
        self._watch_members()
        if settings["api_url"] != Route.BASE:
            self._aim_at(settings["api_url"])

    def dispatch(self, event: str, /, *arguments: Any, **options: Any) -> None:
        if event in _EVENTS:
            self._put(event, arguments[0] if arguments else None)
        elif server := _server_in_doubt(event, arguments):
            self._put("doubt", Doubt(server))
        super().dispatch(event, *arguments, **options)

    def _put(self, name: str, event: Any) -> None:
        """Changing a category changes each of its channels, and one look at the server covers them all."""
        if name != "doubt" or self.events.empty() or self._last != (name, event):
            self._last = (name, event)
            self.events.put_nowait(self._last)

    def _watch_members(self) -> None:
        """The library tells of a change only to a member or a thread that it has cached."""
        parsers = self._connection.parsers

        def watch(name: str, people_in: Callable[[Any], list[str]]) -> None:
            parse = parsers[name]

            def watched(data: Any) -> None:
                parse(data)
                for person in people_in(data):
                    self._put("doubt", Doubt(int(data["guild_id"]), str(person)))

            parsers[name] = watched

        watch("GUILD_MEMBER_UPDATE", lambda data: [data["user"]["id"]])
        watch("THREAD_MEMBERS_UPDATE", lambda data: data.get("removed_member_ids", []))

    def _aim_at(self, api_url: str) -> None:
        """The library keeps its addresses on its classes, where every connection would share them."""
        request, ws_connect = self.http.request, self.http.ws_connect

        async def request_there(route: Route, **options: Any) -> Any:
            route.url = api_url + route.url.removeprefix(Route.BASE)
            return await request(route, **options)

        async def connect_there(url: str, *, compress: int = 0) -> Any:
            if url.startswith(str(DiscordWebSocket.DEFAULT_GATEWAY)):
                url = f"{(await request_there(Route('GET', '/gateway')))['url']}?{url.partition('?')[2]}"
            return await ws_connect(url, compress=compress)

        vars(self.http).update(request=request_there, ws_connect=connect_there)


def _server_in_doubt(event: str, arguments: tuple[Any, ...]) -> int | None:
    match event, arguments:
        case "guild_channel_update", (before, after) if _overwrites(before) != _overwrites(after):
            return int(after.guild.id)
        case "guild_role_update", (before, after) if before.permissions != after.permissions:
            return int(after.guild.id)
        case "guild_update", (before, after) if before.owner_id != after.owner_id:
            return int(after.id)
        case "guild_channel_delete" | "guild_role_delete", (gone,):
            return int(gone.guild.id)
        case "raw_thread_delete", (gone,):
            return int(gone.guild_id)
        case "guild_remove", (guild,):
            return int(guild.id)
    return None


def _overwrites(channel: discord.abc.GuildChannel) -> dict[int, discord.PermissionOverwrite]:
    return {target.id: overwrite for target, overwrite in channel.overwrites.items()}
