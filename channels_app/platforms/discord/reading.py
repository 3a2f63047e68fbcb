"""A Discord message, as a member reads it."""

import re
from dataclasses import replace

import discord

from channels_app.platforms import notes
from channels_app.platforms.interface import Link, Media, Said

_TAG = re.compile(r"<(?P<sign>@!?|@&|#)(?P<id>\d+)>|<a?:(?P<emoji>\w+):\d+>")
_KINDS = {"image": "image", "audio": "voice", "video": "video"}


def chat_id(server: int | None, channel: int) -> str:
    return f"{server or 'dm'}/{channel}"


def rank_of(person: discord.abc.User) -> str | None:
    """Whoever may manage the server runs each of its channels."""
    if not isinstance(person, discord.Member) or person.guild.default_role is None:  # the server is not loaded yet
        return None
    if person.id == person.guild.owner_id:
        return "owner"
    return "admin" if person.guild_permissions.manage_guild else "member"


def reaction_in(event: discord.RawReactionActionEvent) -> Said:
    emoji = f"[{event.emoji.name}]" if event.emoji.id else event.emoji.name
    return Said(
        chat=chat_id(event.guild_id, event.channel_id),
        is_private=event.guild_id is None,
        id=f"react:{event.message_id}:{event.user_id}:{emoji}",
        sender_id=str(event.user_id),
        sender_name=event.member.display_name if event.member else "",
        sender_is_bot=bool(event.member and event.member.bot),
        text=emoji,
        quotes=str(event.message_id),
        act="react",
    )


class Reader:
    def __init__(self, link: Link, her: int) -> None:
        self.link, self.her = link, her

    def said(self, message: discord.Message) -> Said:
        guild, reference = message.guild, message.reference
        said = Said(
            chat=chat_id(guild.id if guild else None, message.channel.id),
            is_private=guild is None,
            id=str(message.id),
            sender_id=str(message.author.id),
            sender_name=message.author.display_name,
            sender_is_bot=message.author.bot,
            sender_rank=rank_of(message.author),
            chat_name=f"{guild.name} #{message.channel}" if guild and guild.name else None,
            text="",
            time=message.created_at.timestamp(),
        )
        if message.type is discord.MessageType.new_member:
            return replace(said, act="join")
        if reference and reference.type is not discord.MessageReferenceType.forward:
            quoted = self.said(reference.resolved) if isinstance(reference.resolved, discord.Message) else None
            quoted = quoted and replace(quoted, is_hers=quoted.sender_id == str(self.her))
            said = replace(said, quotes=str(reference.message_id), quoted=quoted)
        text, media = self._text(message.content, message), self._media(message)
        if poll := message.poll:
            media.append(notes.poll(poll.question, [each.text for each in poll.answers]))
        for snapshot in message.message_snapshots:  # Discord does not say who wrote it
            inner = self._media(snapshot)
            words = self._text(snapshot.content, message) or notes.in_words("", inner)
            media += [notes.forwarded([notes.Line("", words)]), *inner]
        # Choosing her from the list often picks the role that Discord made for her.
        by_role = bool(guild and guild.self_role in message.role_mentions)
        others = (each for each in message.mentions if each.id != self.her and each.id in message.raw_mentions)
        return replace(
            said,
            text=text if text.strip() or media else notes.UNREADABLE,
            mentions_her=by_role or any(each.id == self.her for each in message.mentions),
            mentions={str(each.id): notes.plain_name(each.display_name) for each in others},
            media=media,
        )

    def _text(self, content: str, message: discord.Message) -> str:
        guild = message.guild

        def named(tag: re.Match[str]) -> str:
            if tag["emoji"]:
                return f"[{tag['emoji']}]"
            id = int(tag["id"])
            if tag["sign"] == "#":
                channel = guild and guild.get_channel_or_thread(id)
                return f"#{channel.name}" if channel else tag[0]
            if tag["sign"] == "@&":
                role = guild and guild.get_role(id)
                return self.link.mention(role == guild.self_role, role.name).rstrip() if guild and role else tag[0]
            user = discord.utils.get(message.mentions, id=id)
            return self.link.mention(id == self.her, notes.plain_name(user.display_name)).rstrip() if user else tag[0]

        return _TAG.sub(named, content)

    def _media(self, message: discord.Message | discord.MessageSnapshot) -> list[Media]:
        media = []
        for each in message.attachments:
            kind = _KINDS.get((each.content_type or "").partition("/")[0])
            media.append(Media(kind or "file", "" if kind else each.filename, self.link.fetcher(each.url)))
        media += [Media("sticker", each.name, self.link.fetcher(each.url)) for each in message.stickers]
        cards = (each for each in message.embeds if each.title or each.description)
        return media + [notes.titled("card", each.title, each.description, address=each.url) for each in cards]
