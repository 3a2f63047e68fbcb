"""discord.py's client, aimed at one connection's address, with its events kept in order in one queue."""

import asyncio
from collections.abc import Mapping
from typing import Any

import discord
from discord.gateway import DiscordWebSocket
from discord.http import Route

from personas.network.sessions import Connector

_EVENTS = {
    "connect",
    "disconnect",
    "resumed",
    "ready",
    "message",
    "raw_message_delete",
    "raw_bulk_message_delete",
    "raw_member_remove",
}


class Client(discord.Client):
    def __init__(self, settings: Mapping[str, Any]) -> None:
        super().__init__(
            intents=discord.Intents(guilds=True, messages=True, message_content=True, members=True),
            allowed_mentions=discord.AllowedMentions.none(),
            connector=Connector(settings["proxy"], limit=0),
            chunk_guilds_at_startup=False,
            guild_ready_timeout=0.5,
            max_messages=None,
            max_ratelimit_timeout=30,
        )
        self.events: asyncio.Queue[tuple[str, Any]] = asyncio.Queue()
        if settings["api_url"] != Route.BASE:
            self._aim_at(settings["api_url"])

    def dispatch(self, event: str, /, *arguments: Any, **options: Any) -> None:
        if event in _EVENTS:
            self.events.put_nowait((event, arguments[0] if arguments else None))
        super().dispatch(event, *arguments, **options)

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
