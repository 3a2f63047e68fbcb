"""A message that was withdrawn on its platform is forgotten. Like every member, she still sees that there was one."""

from django.db import transaction
from django.utils import timezone

from athena.core.rows import ask_new_ids
from channels_app import chats, tombstones
from channels_app.models import Channel, Identity, Message
from memory.forgetting.service import forget_messages
from memory.search import index

STILL_IN_VIEW = 30  # messages. Nobody remarks on an older one going


@transaction.atomic
def take(channel: Channel, message_id: str) -> None:
    """One that has not arrived gets only its tombstone, which takes none of a forgetting's locks."""
    if (withdrawn := channel.messages.filter(external_id=message_id).first()) is None:
        tombstones.lay(channel.persona_id, [tombstones.of_message(channel.key, message_id)])
        return
    forget_messages(channel.persona_id, {withdrawn.pk})
    if not (withdrawn.is_hers or withdrawn.act):
        _leave_a_trace(channel, withdrawn)


def _leave_a_trace(channel: Channel, withdrawn: Message) -> None:
    """It wakes nobody. Several of one person's in a row leave one line."""
    here = chats.ask_channel(channel.persona, channel.key, locks=True).get()
    if not (here and withdrawn.position and withdrawn.position > here.last_position - STILL_IN_VIEW):
        return
    theirs = {"sender_id": withdrawn.sender_id, "act": Message.Act.WITHDRAW}
    is_still_known = Identity.objects.filter(pk=withdrawn.sender_id or 0).exists()
    if is_still_known and not here.messages.filter(position=here.last_position, **theirs).exists():
        [pk] = ask_new_ids(Message, 1).get()
        trace = Message(
            id=pk, external_id=f"withdrawn/{pk}", sender_name=withdrawn.sender_name, time=timezone.now(), **theirs
        )
        index.add_messages(here, chats.append(here, [(trace, ())]))
