import asyncio
import io
from collections.abc import Iterator
from contextlib import suppress
from typing import Any

import discord

from athena.core.phrases import phrase
from channels_app.platforms import http
from channels_app.platforms.discord import escaped, sight
from channels_app.platforms.discord.client import Client, Doubt
from channels_app.platforms.interface import (
    Adapter,
    Event,
    Left,
    Media,
    Outgoing,
    PlatformError,
    Recalled,
    Refused,
    Said,
    SignInRefused,
    TryLater,
)

BATCH, CHECKED_FOR_RECALLS = 100, 100
_UNKNOWN_MESSAGE = 10008
RECONNECT_SECONDS = 30
_CDN = ("cdn.discordapp.com:443", "media.discordapp.net:443")
_SPOKEN = (discord.MessageType.default, discord.MessageType.reply)


class Discord(Adapter):
    """A chat is SERVER/CHANNEL, where a private one's server is `dm`."""

    client: Client

    async def run(self) -> None:
        self.link.trusted.update(_CDN)  # where Discord is blocked, only the proxy can look them up
        async with Client(self.link.settings) as self.client:
            hearing = asyncio.create_task(self._hear())
            session = asyncio.create_task(self.client.start(self.link.settings["token"]))
            try:
                (await asyncio.wait([hearing, session], return_when=asyncio.FIRST_COMPLETED))[0].pop().result()
            except discord.LoginFailure:
                raise SignInRefused(phrase("Discord refused the token.")) from None
            except discord.PrivilegedIntentsRequired:
                raise SignInRefused(
                    phrase("Turn on the Message Content and Server Members intents on the bot's page.")
                ) from None
            finally:
                hearing.cancel()
                session.cancel()

    async def _hear(self) -> None:
        give_up_at: float | None = None
        while True:
            async with asyncio.timeout_at(give_up_at):  # the library's own pauses grow to a quarter of an hour
                name, event = await self.client.events.get()
            if name == "disconnect":
                give_up_at = give_up_at or asyncio.get_running_loop().time() + RECONNECT_SECONDS
                await self.link.reconnecting()
            elif name in ("connect", "resumed"):
                give_up_at = None
                if name == "connect":
                    await self._catch_up()
                await self.link.online(str(self.client.user))
            elif name == "doubt":
                await self._look(event)
            elif event is not None:
                await self.link.take(self.events_in, event)
                if name == "message":
                    await self.link.advance({"after": event.id})

    async def _catch_up(self) -> None:
        """A new session replays nothing, so what came since the last stored message is read from each known chat."""
        after = self.link.cursor.get("after")
        for chat in await self.link.chats() if after else []:
            with suppress(discord.Forbidden, discord.NotFound):
                channel: Any = await self.client.fetch_channel(int(chat.partition("/")[2]))
                await self._find_recalls(chat, channel)
                missed = channel.history(after=discord.Object(int(after or 0)), limit=None)
                async for messages in discord.utils.as_chunks(missed, BATCH):
                    await self.link.take_each(self.events_in, messages)
        for server in {chat.partition("/")[0] for chat in await self.link.groups()}:
            await self._look(Doubt(int(server)))

    async def _find_recalls(self, chat: str, channel: discord.abc.Messageable) -> None:
        """Forgetting cannot be undone, so Discord is asked about each message that its history lacks."""
        stored = {int(each) for each in await self.link.latest_ids(chat, CHECKED_FOR_RECALLS) if each.isdecimal()}
        if not stored:
            return
        history = channel.history(after=discord.Object(min(stored) - 1), limit=2 * CHECKED_FOR_RECALLS)
        for id in stored - {each.id async for each in history}:
            try:
                await channel.fetch_message(id)
            except discord.NotFound as error:
                if error.code == _UNKNOWN_MESSAGE:
                    await self.link.hear(Recalled(chat, str(id)))

    async def _look(self, doubt: Doubt) -> None:
        """Before any later message is heard. If Discord fails to answer, the new session looks again."""
        if members := await self.link.members(f"{doubt.server}/", doubt.person):
            for left in await sight.lost(self.client, doubt.server, members):
                await self.link.hear(left)

    def events_in(self, event: Any) -> Iterator[Event]:
        if isinstance(event, discord.Message):
            if event.author != self.client.user and event.type in _SPOKEN:
                yield self._said(event)
        elif isinstance(event, discord.RawMemberRemoveEvent):
            yield Left(f"{event.guild_id}/", str(event.user.id), is_prefix=True)
        else:
            for deleted in getattr(event, "message_ids", None) or [event.message_id]:
                yield Recalled(f"{event.guild_id or 'dm'}/{event.channel_id}", str(deleted))

    def _said(self, message: discord.Message) -> Said:
        guild, text = message.guild, message.content
        for user in message.mentions:
            named = self.link.mention(user == self.client.user, user.display_name)
            text = text.replace(f"<@{user.id}>", named).replace(f"<@!{user.id}>", named)
        # Choosing her from the list often picks the role that Discord made for her.
        her_role = guild.self_role if guild else None
        media = [self._media(each) for each in message.attachments]
        return Said(
            chat=f"{guild.id if guild else 'dm'}/{message.channel.id}",
            is_private=guild is None,
            id=str(message.id),
            sender_id=str(message.author.id),
            sender_name=message.author.display_name,
            sender_is_bot=message.author.bot,
            chat_name=f"{guild.name} #{message.channel}" if guild and guild.name else None,
            text=text.replace(her_role.mention, self.link.mention(True, "")) if her_role else text,
            time=message.created_at.timestamp(),
            mentions_her=self.client.user in message.mentions or her_role in message.role_mentions,
            quotes=str(message.reference.message_id) if message.reference else None,
            media=media + [Media("sticker", each.name, self.link.fetcher(each.url)) for each in message.stickers],
        )

    def _media(self, attachment: discord.Attachment) -> Media:
        kind = {"image": "image", "audio": "voice", "video": "video"}.get(
            (attachment.content_type or "").partition("/")[0]
        )
        return Media(kind or "file", "" if kind else attachment.filename, self.link.fetcher(attachment.url))

    async def send(self, outgoing: Outgoing) -> str:
        channel = self.client.get_partial_messageable(int(outgoing.chat.partition("/")[2]))
        # An embed would fetch an address that the model wrote.
        options: dict[str, Any] = {"nonce": outgoing.id.replace("-", "")[:25], "suppress_embeds": True}
        if outgoing.quotes:
            quoted = discord.MessageReference(
                message_id=int(outgoing.quotes), channel_id=channel.id, fail_if_not_exists=False
            )
            options["reference"] = quoted
        if outgoing.file:
            options["file"] = discord.File(io.BytesIO(outgoing.file.content), outgoing.file.name)
        try:
            return str((await channel.send(escaped(outgoing.text) or None, **options)).id)
        except discord.RateLimited as error:
            raise TryLater(phrase("Discord is limiting her rate."), error.retry_after) from None
        except http.NEVER_SENT as error:
            raise TryLater(phrase("It cannot be reached: {}", error)) from None
        except discord.HTTPException as error:
            kind = TryLater if error.status == 429 else Refused if error.status < 500 else PlatformError
            raise kind(phrase("It answered {}: {}", error.status, error.text)) from None
