"""A message's act and attachments in words, in her language, so that search and memory need read only text."""

from collections.abc import Sequence

from athena.core.language import speaking, tr
from channels_app.models import Attachment, Message

Act = Message.Act


def caption_for(message: Message, attachments: Sequence[Attachment]) -> str:
    if not (attachments or message.act):
        return ""
    with speaking(message.channel.persona.language):
        return " ".join(f"[{words}]" for words in (_act(message), *map(_attached, attachments)) if words)


def details_of(attachment: Attachment) -> str:
    """Its name or title, and what it shows."""
    return " - ".join(filter(None, [attachment.note, attachment.description]))


def _act(message: Message) -> str:
    whom = message.channel.persona.name if message.mentions_persona else ", ".join(message.mentions.values())
    whom = whom or tr("everyone")
    return {
        Act.POKE.value: tr("poked {}", whom),
        Act.REACT.value: tr("as a reaction to a message"),
        Act.JOIN.value: tr("joined the group"),
        Act.LEAVE.value: tr("left the group"),
        Act.MUTE.value: tr("muted {}", whom),
        Act.UNMUTE.value: tr("unmuted {}", whom),
        Act.WITHDRAW.value: tr("withdrew a message"),
    }.get(message.act, "")


def _attached(attachment: Attachment) -> str:
    kind, details = tr(attachment.kind), details_of(attachment)
    return f"{kind}: {details}" if details else kind
