"""What Satori's events mean to her."""

from collections.abc import Callable, Iterator
from dataclasses import replace
from functools import partial
from urllib.parse import quote, unquote

from channels_app.platforms.interface import (
    Edited,
    Event,
    Joined,
    Left,
    Link,
    Recalled,
    Said,
)
from channels_app.platforms.lookups import Names
from channels_app.platforms.qq import faces
from channels_app.platforms.satori import ON_QQ
from channels_app.platforms.satori.api import Json, call
from channels_app.platforms.satori.content import elements_of
from channels_app.platforms.satori.reading import Reading

_DIRECT = 1


class Events:
    def __init__(self, link: Link, recalled: Callable[[str, str], list[Recalled]]) -> None:
        self.link, self.recalled, self.names = link, recalled, Names()
        self.proxied: tuple[str, ...] = ("internal:",)

    def read(self, event: Json) -> Iterator[Event]:
        kind, (platform, her) = event["type"], login_of(event)
        user, guild, channel = (event.get(part) or {} for part in ("user", "guild", "channel"))
        user = user or (event.get("member") or {}).get("user") or {}
        within, person = _joined(platform, her, guild.get("id", "")) + "/", f"{platform}/{user.get('id')}"
        chat = within + _joined(channel.get("id") or guild.get("id", ""))
        is_hers, is_whole_guild = user.get("id") == her, bool(guild) and channel.get("id") == guild["id"]
        if kind == "message-created" and not is_hers:
            said, nameless = self._said(event, chat)
            is_whole = not self.names.lacking(chat, nameless) and (said.quoted or said.quoted_text or not said.quotes)
            yield said if is_whole else replace(said, complete=partial(self._completed, event, chat))
        elif kind == "message-updated" and not is_hers and event["message"].get("content"):
            if text := self._said(event | {"user": user or {"id": ""}}, chat)[0].text:
                yield Edited(chat, event["message"]["id"], text)
        elif kind == "message-deleted":
            yield from self.recalled(chat, event["message"]["id"])
        elif kind == "reaction-added" and not is_hers:
            yield self._reaction(event, chat)
        elif kind in ("guild-member-added", "guild-member-removed") and not is_hers:
            act = "join" if kind.endswith("added") else "leave"
            if is_whole_guild:
                yield replace(self._heading(event, chat, f"{act}:{event.get('timestamp')}:{user['id']}"), act=act)
            if act == "leave":
                yield Left(within, person, is_prefix=True)
            elif is_whole_guild or not channel:  # only where the guild is the chat: it need not open every channel
                yield Joined(chat, person)

    def _heading(self, event: Json, chat: str, id: str) -> Said:
        member, channel = event.get("member") or {}, event["channel"]
        user, is_private = event.get("user") or member["user"], channel.get("type") == _DIRECT
        person, name = f"{login_of(event)[0]}/{user['id']}", _name_in(member | {"user": user})
        if name:
            self.names.known[chat, person] = name
        roles = {str(each["id"] if isinstance(each, dict) else each).lower() for each in member.get("roles") or []}
        return Said(
            chat=chat,
            is_private=is_private,
            id=id,
            sender_id=person,
            sender_name=self.names.known.get((chat, person), ""),
            sender_is_bot=bool(user.get("is_bot")),
            sender_rank=next((each for each in ("owner", "admin", "member") if each in roles), None),
            chat_name=None if is_private else channel.get("name") or (event.get("guild") or {}).get("name"),
            text="",
            time=event.get("timestamp", 0) / 1000,
            context={"referrer": event["referrer"]} if event.get("referrer") else {},
        )

    def _reaction(self, event: Json, chat: str) -> Said:
        message = event["message"]
        emoji = event.get("emoji") or {"id": message["content"]}  # where older servers put it
        face = str(emoji["id"]).rpartition("|")[2]
        text = faces.reaction_written(face) if login_of(event)[0] in ON_QQ else emoji.get("name") or emoji["id"]
        said = self._heading(event, chat, "")
        return replace(
            said, id=f"react:{message['id']}:{said.sender_id}:{face}", act="react", text=text, quotes=message["id"]
        )

    def _said(self, event: Json, chat: str) -> tuple[Said, list[str]]:
        """With those whom it mentions by id alone."""
        message, quote = event["message"], event["message"].get("quote") or {}
        heading = replace(self._heading(event, chat, message["id"]), quotes=quote.get("id"))
        her = "/".join(login_of(event))
        reading = Reading(self.link, heading, her, lambda id: self.names.known.get((chat, id), ""), self._address_of)
        said = reading.said(elements_of(message.get("content") or ""))
        return replace(said, quoted=self._quoted(event, chat, quote)), reading.nameless

    def _quoted(self, event: Json, chat: str, message: Json) -> Said | None:
        if not (message.get("user") and message.get("content")):
            return None
        own = {"user": message["user"], "member": message.get("member"), "timestamp": message.get("created_at", 0)}
        said, _ = self._said(event | own | {"message": message | {"quote": None}}, chat)
        return replace(said, is_hers=message["user"]["id"] == login_of(event)[1])

    async def _completed(self, event: Json, chat: str) -> Said:
        platform, her, guild, channel = map(unquote, chat.split("/"))

        async def name_of(person: str) -> str:
            wish = {"guild_id": guild, "user_id": person.partition("/")[2]}
            return _name_in((await call(self.link, platform, her, "guild.member.get", wish)).json)

        async def message(id: str) -> Said | None:
            found = await call(self.link, platform, her, "message.get", {"channel_id": channel, "message_id": id})
            return self._quoted(event, chat, found.json)

        await self.names.learn(chat, self._said(event, chat)[1], name_of)
        said, _ = self._said(event, chat)
        if not said.quotes or said.quoted or await self.link.has_message(chat, said.quotes):
            return said
        return replace(said, quoted=await self.names.lookups.find("message", partial(message, said.quotes)))

    def _address_of(self, source: str) -> str:
        is_proxied = source.startswith(self.proxied)
        return f"{self.link.settings['api_url']}/v1/proxy/{quote(source, safe=':/')}" if is_proxied else source


def _name_in(member: Json) -> str:
    user = member.get("user") or {}
    return str(member.get("nick") or user.get("nick") or user.get("name") or "")


def login_of(event: Json) -> tuple[str, str]:
    login = event.get("login") or {}
    return login.get("platform") or event.get("platform", ""), (login.get("user") or {}).get("id") or event.get(
        "self_id", ""
    )


def _joined(*parts: str) -> str:
    return "/".join(quote(part, safe=":@") for part in parts)
