"""Who can no longer see a channel. Discord never says so: it follows from roles, overwrites and threads' members."""

from collections.abc import Collection, Mapping
from contextlib import suppress
from typing import Any

import discord

from channels_app.platforms.interface import Left

_GONE = (discord.Forbidden, discord.NotFound)


async def lost(client: discord.Client, server: int, members: Mapping[str, list[str]]) -> list[Left]:
    """Those of each chat's members. Where she herself may no longer look, that is all of them."""
    seeing: dict[str, set[str]] = {}
    with suppress(*_GONE):
        guild = await client.fetch_guild(server, with_counts=False)
        channels = {each.id: each for each in await guild.fetch_channels()}
        people = await _people(guild, {person for each in members.values() for person in each})
        for chat, known in members.items():
            with suppress(*_GONE):
                present = [people[each] for each in known if each in people]
                seeing[chat] = await _seeing(guild, channels, int(chat.partition("/")[2]), present)
    return [Left(chat, each) for chat, known in members.items() for each in known if each not in seeing.get(chat, ())]


async def _people(guild: discord.Guild, ids: Collection[str]) -> dict[str, discord.Member]:
    if len(ids) == 1:
        return {id: await guild.fetch_member(int(id)) for id in ids}
    return {str(each.id): each async for each in guild.fetch_members(limit=None) if str(each.id) in ids}


async def _seeing(guild: discord.Guild, channels: Mapping[int, Any], id: int, people: list[discord.Member]) -> set[str]:
    channel = channels.get(id) or await guild.fetch_channel(id)
    thread = channel if isinstance(channel, discord.Thread) else None
    ruling = channels.get(thread.parent_id) if thread else channel
    rights = {each.id: ruling.permissions_for(each) for each in people} if ruling else {}
    if thread and thread.is_private():
        invited = {each.id for each in await thread.fetch_members()}
        rights = {person: may for person, may in rights.items() if person in invited or may.manage_threads}
    return {str(person) for person, may in rights.items() if may.view_channel}
