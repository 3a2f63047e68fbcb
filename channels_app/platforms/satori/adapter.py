import asyncio
import base64
from collections.abc import Iterator
from contextlib import suppress
from html import escape
from typing import Any
from urllib.parse import quote, unquote

import aiohttp

from athena.core.phrases import phrase
from channels_app.platforms import http
from channels_app.platforms.interface import (
    Adapter,
    Event,
    Joined,
    Left,
    Media,
    Outgoing,
    PlatformError,
    Recalled,
    Roster,
    Said,
    SignInRefused,
)
from channels_app.platforms.satori import as_content
from channels_app.platforms.satori.content import elements_of

EVENT, PING, IDENTIFY, READY = 0, 1, 3, 4
PING_SECONDS = 8  # the protocol allows ten
MOST_MEMBERS = 100_000
_DIRECT, _UNAUTHORISED = 1, (3000, 4004)
_MEDIA = {
    "img": "image",
    "image": "image",
    "face": "sticker",
    "emoji": "sticker",
    "audio": "voice",
    "video": "video",
    "file": "file",
}
Json = dict[str, Any]


class Satori(Adapter):
    """A chat is PLATFORM/ACCOUNT/GUILD/CHANNEL and a person is PLATFORM/ID, since one server speaks for many."""

    proxied: tuple[str, ...] = ("internal:",)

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
            self.proxied += tuple(body.get("proxy_urls") or ())
            logins = (_login_of({"login": each, **each}) for each in body.get("logins", []))
            await self.link.online(", ".join(map(":".join, logins)))
            for within in {chat.rpartition("/")[0] for chat in await self.link.groups()}:
                with suppress(PlatformError, LookupError, TypeError, TimeoutError):  # not every platform will say
                    await self._count_heads(within)
        elif op == EVENT:
            await self.link.take(self.events_in, body)
            await self.link.advance({"sn": body.get("sn", body.get("id"))})

    async def _count_heads(self, within: str) -> None:
        """Who left while the line was down is found by asking."""
        (platform, her, guild), people, more = map(unquote, within.split("/")), list[str](), Json()
        while len(people) < MOST_MEMBERS:
            page = (await self._call(platform, her, "guild.member.list", {"guild_id": guild, **more})).json
            people += [f"{platform}/{each['user']['id']}" for each in page["data"]]
            if not (page["data"] and page.get("next")):
                return await self.link.hear(Roster(f"{within}/", people, is_prefix=True)) if people else None
            more = {"next": page["next"]}
        return None

    def events_in(self, event: Json) -> Iterator[Event]:
        kind, (platform, her) = event["type"], _login_of(event)
        user, guild, channel = (event.get(part) or {} for part in ("user", "guild", "channel"))
        user = user or (event.get("member") or {}).get("user") or {}
        within, person = _joined(platform, her, guild.get("id", "")) + "/", f"{platform}/{user.get('id')}"
        chat = within + _joined(channel.get("id") or guild.get("id", ""))
        if kind == "message-created" and user["id"] != her:
            yield self._said(event, chat, person)
        elif kind == "message-deleted":
            yield Recalled(chat, event["message"]["id"])
        elif kind == "guild-member-added" and user["id"] != her and channel.get("id", guild["id"]) == guild["id"]:
            yield Joined(chat, person)  # only where the guild is the chat: elsewhere it need not open every channel
        elif kind == "guild-member-removed":
            yield Left(within, person, is_prefix=True)

    def _said(self, event: Json, chat: str, person: str) -> Said:
        message, user, channel = event["message"], event["user"], event["channel"]
        words, media, mentions_her, quotes = [], [], False, (message.get("quote") or {}).get("id")
        for tag, attributes in elements_of(message.get("content") or ""):
            if tag in ("text", "br"):
                words.append(attributes.get("text", "\n"))
            elif tag == "at":
                is_her = attributes.get("id") == _login_of(event)[1]
                mentions_her |= is_her
                words.append(self.link.mention(is_her, attributes.get("name") or attributes.get("id") or "all"))
            elif tag == "quote":
                quotes = attributes.get("id") or quotes
            elif tag in _MEDIA:
                source = attributes.get("src") or attributes.get("url") or ""
                source = (
                    f"{self.link.settings['api_url']}/v1/proxy/{quote(source, safe=':/')}"
                    if source.startswith(self.proxied)
                    else source
                )
                media.append(Media(_MEDIA[tag], attributes.get("name", ""), self.link.fetcher(source)))
        is_private = channel.get("type") == _DIRECT
        return Said(
            chat=chat,
            is_private=is_private,
            id=message["id"],
            sender_id=person,
            sender_name=(event.get("member") or {}).get("nick") or user.get("nick") or user.get("name") or "",
            sender_is_bot=bool(user.get("is_bot")),
            chat_name=None if is_private else channel.get("name") or (event.get("guild") or {}).get("name"),
            text="".join(words),
            time=event.get("timestamp", 0) / 1000,
            mentions_her=mentions_her,
            quotes=quotes,
            media=media,
            context={"referrer": event["referrer"]} if event.get("referrer") else {},
        )

    async def send(self, outgoing: Outgoing) -> str:
        platform, her, _guild, channel = map(unquote, outgoing.chat.split("/"))
        content = f'<quote id="{escape(outgoing.quotes)}"/>' if outgoing.quotes else ""
        if file := outgoing.file:
            source = f"data:{file.media_type};base64,{base64.b64encode(file.content).decode()}"
            tag = {"voice": "audio", "video": "video"}.get(file.kind, "img")
            content += f'<{tag} src="{source}"/>'
        else:
            content += as_content(outgoing.text, platform)
        body = {"channel_id": channel, "content": content, **outgoing.context}
        if not (created := (await self._call(platform, her, "message.create", body)).json):
            raise PlatformError("The server made no message, and gave no reason.")
        return str(created[0]["id"])

    async def _call(self, platform: str, her: str, method: str, body: Json) -> http.Answer:
        settings = self.link.settings
        headers = {"Authorization": f"Bearer {settings['token']}", "Satori-Platform": platform, "Satori-User-ID": her}
        url = f"{settings['api_url']}/v1/{method}"
        return (await http.request(self.link.session, "POST", url, headers=headers, json=body)).checked()


async def _ping(socket: aiohttp.ClientWebSocketResponse[Any]) -> None:
    while not socket.closed:
        await socket.send_json({"op": PING})
        await asyncio.sleep(PING_SECONDS)


def _login_of(event: Json) -> tuple[str, str]:
    login = event.get("login") or {}
    return login.get("platform") or event.get("platform", ""), (login.get("user") or {}).get("id") or event.get(
        "self_id", ""
    )


def _joined(*parts: str) -> str:
    return "/".join(quote(part, safe=":@") for part in parts)
