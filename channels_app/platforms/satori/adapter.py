import asyncio
import base64
from contextlib import suppress
from html import escape
from typing import Any
from urllib.parse import unquote

import aiohttp

from athena.core.phrases import phrase
from channels_app.platforms import http
from channels_app.platforms.interface import (
    Adapter,
    Link,
    Mention,
    Outgoing,
    PlatformError,
    Roster,
    SignInRefused,
)
from channels_app.platforms.qq import faces
from channels_app.platforms.satori import ON_QQ, as_content
from channels_app.platforms.satori.api import Json, call
from channels_app.platforms.satori.events import Events, login_of

EVENT, PING, IDENTIFY, READY = 0, 1, 3, 4
PING_SECONDS = 8  # the protocol allows ten
MOST_MEMBERS = 100_000
_UNAUTHORISED = (3000, 4004)


class Satori(Adapter):
    """A chat is PLATFORM/ACCOUNT/GUILD/CHANNEL and a person is PLATFORM/ID, since one server speaks for many."""

    def __init__(self, link: Link) -> None:
        super().__init__(link)
        self.events = Events(link, self.recalled)

    async def run(self) -> None:
        settings, last = self.link.settings, self.link.cursor.get("sn")
        async with self.link.session.ws_connect(f"{settings['api_url']}/v1/events") as socket:
            # Older servers call it `sequence`.
            await socket.send_json(
                {"op": IDENTIFY, "body": {"token": settings["token"] or None, "sn": last, "sequence": last}}
            )
            pinging = asyncio.create_task(_ping(socket))
            try:
                async for frame in http.frames_of(socket, silence=4 * PING_SECONDS):
                    await self._on(frame["op"], frame.get("body") or {})
            finally:
                pinging.cancel()
            if socket.close_code in _UNAUTHORISED and not self.link.is_online.is_set():
                raise SignInRefused(phrase("The server refused the token."))

    async def _on(self, op: int, body: Json) -> None:
        if op == READY:
            self.events.proxied += tuple(body.get("proxy_urls") or ())
            logins = (login_of({"login": each, **each}) for each in body.get("logins", []))
            await self.link.online(", ".join(map(":".join, logins)))
            for within in {chat.rpartition("/")[0] for chat in await self.link.groups()}:
                with suppress(PlatformError, LookupError, TypeError, TimeoutError):  # not every platform will say
                    await self._count_heads(within)
        elif op == EVENT:
            await self.link.take(self.events.read, body)
            await self.link.advance({"sn": body.get("sn", body.get("id"))})

    async def _count_heads(self, within: str) -> None:
        """Who left while the line was down is found by asking."""
        (platform, her, guild), people, more = map(unquote, within.split("/")), list[str](), Json()
        while len(people) < MOST_MEMBERS:
            page = (await call(self.link, platform, her, "guild.member.list", {"guild_id": guild, **more})).json
            people += [f"{platform}/{each['user']['id']}" for each in page["data"]]
            if not (page["data"] and page.get("next")):
                return await self.link.hear(Roster(f"{within}/", people, is_prefix=True)) if people else None
            more = {"next": page["next"]}
        return None

    async def send(self, outgoing: Outgoing) -> str:
        platform, her, _guild, channel = map(unquote, outgoing.chat.split("/"))
        content = f'<quote id="{escape(outgoing.quotes)}"/>' if outgoing.quotes else ""
        if file := outgoing.file:
            source = f"data:{file.media_type};base64,{base64.b64encode(file.content).decode()}"
            tag = {"voice": "audio", "video": "video"}.get(file.kind, "img")
            content += f'<{tag} src="{source}"/>'
        else:
            content += "".join(_written(each, platform) for each in outgoing.pieces())
        body = {"channel_id": channel, "content": content, **outgoing.context}
        if not (created := (await call(self.link, platform, her, "message.create", body)).json):
            raise PlatformError("The server made no message, and gave no reason.")
        return str(created[0]["id"])

    async def act(self, outgoing: Outgoing) -> None:
        platform, her, _guild, channel = map(unquote, outgoing.chat.split("/"))
        message = {"channel_id": channel, "message_id": outgoing.quotes}
        if outgoing.act == "react":
            emoji = faces.reaction_id(outgoing.text) if platform in ON_QQ else outgoing.text
            # Older servers call it `emoji`.
            await call(self.link, platform, her, "reaction.create", message | {"emoji_id": emoji, "emoji": emoji})
        else:
            with self.withdrawing(outgoing):
                await call(self.link, platform, her, "message.delete", message)


async def _ping(socket: aiohttp.ClientWebSocketResponse[Any]) -> None:
    while not socket.closed:
        await socket.send_json({"op": PING})
        await asyncio.sleep(PING_SECONDS)


def _written(piece: str | Mention, platform: str) -> str:
    if isinstance(piece, str):
        return as_content(piece, platform)
    if (person := piece.id.partition("/")[2]) == "all":  # which a bridge to QQ would take for everyone
        return as_content(f"@{piece.name}", platform)
    return f'<at id="{escape(person)}" name="{escape(piece.name)}"/>'
