import asyncio
import io
from collections.abc import Iterator, Mapping
from contextlib import contextmanager, suppress
from typing import Any

import discord

from athena.core.phrases import phrase
from channels_app.platforms import http
from channels_app.platforms.description import utf16_length
from channels_app.platforms.discord import PLATFORM, escaped, sight
from channels_app.platforms.discord.client import Client, Doubt
from channels_app.platforms.discord.reading import Reader, chat_id, rank_of, reaction_in
from channels_app.platforms.interface import (
    Adapter,
    Edited,
    Event,
    Left,
    Muted,
    Outgoing,
    PlatformError,
    Ranked,
    Recalled,
    Refused,
    SignInRefused,
    TryLater,
    no_such_reaction,
)

BATCH, CHECKED_FOR_RECALLS = 100, 100
_UNKNOWN_MESSAGE, _UNKNOWN_EMOJI = 10008, 10014
RECONNECT_SECONDS = 30
_CDN = ("cdn.discordapp.com:443", "media.discordapp.net:443")
_SPOKEN = (discord.MessageType.default, discord.MessageType.reply, discord.MessageType.new_member)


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
            elif name == "ready":
                for guild in self.client.guilds:
                    await self._note_timeout(guild)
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
        members = await self.link.members(f"{doubt.server}/", doubt.person)
        guild = self.client.get_guild(doubt.server)
        if guild and doubt.person == str(self._her):
            await self._note_timeout(guild)
        elif guild and doubt.person and (member := guild.get_member(int(doubt.person))) and (rank := rank_of(member)):
            for chat in members:
                await self.link.hear(Ranked(chat, doubt.person, rank))
        for left in await sight.lost(self.client, doubt.server, members) if members else []:
            await self.link.hear(left)

    async def _note_timeout(self, guild: discord.Guild) -> None:
        if her := guild.get_member(self._her):
            until = her.timed_out_until.timestamp() if her.timed_out_until and her.is_timed_out() else None
            for chat in await self.link.groups():
                if chat.startswith(f"{guild.id}/"):
                    await self.link.hear(Muted(chat, until))

    @property
    def _her(self) -> int:
        return self.client.user.id if self.client.user else 0

    def events_in(self, event: Any) -> Iterator[Event]:
        reader = Reader(self.link, self._her)
        if isinstance(event, discord.Message):
            if event.author.id != self._her and event.type in _SPOKEN:
                yield reader.said(event)
        elif isinstance(event, discord.RawMessageUpdateEvent):  # a link's preview is an update too
            said = reader.said(event.message)
            if event.message.edited_at and said.text and event.message.author.id != self._her:
                yield Edited(said.chat, said.id, said.text)
        elif isinstance(event, discord.RawReactionActionEvent):
            if event.user_id != self._her:
                yield reaction_in(event)
        elif isinstance(event, discord.RawMemberRemoveEvent):
            yield Left(f"{event.guild_id}/", str(event.user.id), is_prefix=True)
        else:
            for deleted in getattr(event, "message_ids", None) or [event.message_id]:
                yield from self.recalled(chat_id(event.guild_id, event.channel_id), str(deleted))

    async def send(self, outgoing: Outgoing) -> str:
        channel = self._channel(outgoing.chat)
        # An embed would fetch an address that the model wrote.
        options: dict[str, Any] = {"nonce": outgoing.id.replace("-", "")[:25], "suppress_embeds": True}
        if outgoing.quotes and outgoing.quotes.isdecimal():
            quoted = discord.MessageReference(
                message_id=int(outgoing.quotes), channel_id=channel.id, fail_if_not_exists=False
            )
            options["reference"] = quoted
        if outgoing.file:
            options["file"] = discord.File(io.BytesIO(outgoing.file.content), outgoing.file.name)
        text = "".join(escaped(each) if isinstance(each, str) else f"<@{int(each.id)}>" for each in outgoing.pieces())
        if utf16_length(text) > PLATFORM.longest:  # an id is longer than the name that was measured
            text = escaped(outgoing.text)
        people = [discord.Object(int(each)) for each in outgoing.mentions]
        options["allowed_mentions"] = discord.AllowedMentions(everyone=False, roles=False, users=people)
        with _explained(outgoing):
            return str((await channel.send(text or None, **options)).id)

    async def act(self, outgoing: Outgoing) -> None:
        if not (outgoing.quotes or "").isdecimal():
            raise Refused(phrase("The platform does not know that message."))
        message = self._channel(outgoing.chat).get_partial_message(int(outgoing.quotes or 0))
        if outgoing.act == "withdraw":
            with self.withdrawing(outgoing), _explained(outgoing):
                await message.delete()
        elif not outgoing.text.strip() or any(map(str.isalpha, outgoing.text)):
            raise no_such_reaction(outgoing.text)
        else:
            with _explained(outgoing):
                await message.add_reaction(outgoing.text.strip())

    async def show_typing(self, chat: str, *, is_private: bool, context: Mapping[str, Any]) -> None:
        await self._channel(chat).typing()

    def _channel(self, chat: str) -> discord.PartialMessageable:
        return self.client.get_partial_messageable(int(chat.partition("/")[2]))


@contextmanager
def _explained(outgoing: Outgoing) -> Iterator[None]:
    try:
        yield
    except discord.RateLimited as error:
        raise TryLater(phrase("Discord is limiting her rate."), error.retry_after) from None
    except http.NEVER_SENT as error:
        raise TryLater(phrase("It cannot be reached: {}", error)) from None
    except discord.HTTPException as error:
        if error.code == _UNKNOWN_EMOJI:
            raise no_such_reaction(outgoing.text) from None
        kind = TryLater if error.status == 429 else Refused if error.status < 500 else PlatformError
        raise kind(phrase("It answered {}: {}", error.status, error.text)) from None
