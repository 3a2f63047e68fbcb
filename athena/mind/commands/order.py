"""One command as someone gave it, and who may give which."""

from dataclasses import dataclass
from datetime import datetime
from functools import cached_property

from athena.mind.commands.grammar import Command
from channels_app import chats
from channels_app.models import Channel, Identity, Membership, Message, Role
from personas.config import options_for


@dataclass(frozen=True)
class Order:
    command: Command
    message: Message
    sender: Identity

    @property
    def channel(self) -> Channel:
        return self.message.channel

    @property
    def is_in_private(self) -> bool:
        return self.channel.kind == Channel.Kind.PRIVATE

    @property
    def is_from_her_owner(self) -> bool:
        return self.sender.person.role == Role.OWNER

    @cached_property
    def is_from_who_runs_the_chat(self) -> bool:
        admins = self.channel.memberships.exclude(rank=Membership.Rank.MEMBER)
        return self.is_in_private or self.is_from_her_owner or admins.filter(identity=self.sender).exists()

    def local(self, moment: datetime) -> str:
        return f"{moment.astimezone(chats.zone_of(self.channel, options_for(self.channel.persona_id))):%m-%d %H:%M}"
