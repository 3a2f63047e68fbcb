"""Recent messages and her latest tool calls, as she is shown them."""

from collections import Counter
from collections.abc import Collection, Mapping, Sequence
from datetime import datetime, tzinfo

from athena.core import sql
from athena.core.language import tr
from athena.core.rows import Columns
from athena.mind.models import ToolCall
from athena.mind.prompt.world import ShownCall, ShownMessage
from athena.mind.registry import DECIDE, SEND_MESSAGE
from channels_app.captions import details_of
from channels_app.models import Attachment, Message
from memory.audience import Audience, may_be_shown
from memory.search.terms import folded

TOOL_CALLS_KEPT = 2
TURNS_LOOKED_AT = 60

_CALL = Columns(ToolCall, "turn")
# A result may hold memories that this chat was allowed then and is not now, so the audience is asked again.
# What a search found may also be gone, as with a document that was replaced or deleted.
_LATEST_CALLS = f"""
SELECT {_CALL}
FROM (SELECT * FROM mind_turn WHERE channel_id = %(channel)s ORDER BY id DESC LIMIT {TURNS_LOOKED_AT}) turn,
LATERAL (SELECT * FROM mind_toolcall WHERE turn_id = turn.id OFFSET 0) toolcall
WHERE {may_be_shown("turn")} AND NOT is_scrubbed AND NOT is_delegated
AND created_at >= %(since)s AND name NOT IN ('{SEND_MESSAGE}', '{DECIDE}') AND toolcall.state <> 'invalid'
AND (name <> 'memory_search' OR cardinality(turn.used_memories) = (
    SELECT count(*) FROM memory_memory found WHERE found.id = ANY(turn.used_memories) AND {may_be_shown("found")}
))
ORDER BY created_at DESC, toolcall.id DESC LIMIT {TOOL_CALLS_KEPT}
"""


def ask_latest_calls(messages: Sequence[Message], audience: Audience) -> sql.Pending[list[ToolCall]]:
    if not messages:
        return sql.Pending(list)
    first = messages[0]
    return sql.query(_LATEST_CALLS, _CALL.all, channel=first.channel_id, since=first.received_at, **audience.parameters)


class ShownHistory:
    def __init__(
        self,
        shown: Sequence[Message],
        *,
        lost: Collection[int],
        media: Mapping[int, list[Attachment]],
        her_names: Sequence[str],
        zone: tzinfo,
    ) -> None:
        self.lost, self.media, self.zone = lost, media, zone
        self.namesakes = _namesakes(shown, her_names)

    def line(self, message: Message) -> ShownMessage:
        sender = message.sender
        quoted = message.reply_to if sender or message.act in (Message.Act.REACT, Message.Act.WITHDRAW) else None
        return ShownMessage(
            id=message.external_id,
            time=message.time.astimezone(self.zone),
            speaker=message.sender_name,
            speaker_id=sender.external_id if sender else "",
            text=message.text,
            is_hers=sender is None,
            is_bot=bool(sender and sender.is_bot),
            quotes=str(quoted or ""),
            was_lost=message.pk in self.lost,
            media=tuple((each.kind, details_of(each)) for each in self.media.get(message.pk, [])),
            has_namesake=message.sender_id in self.namesakes,
            act=message.act,
            whom=", ".join(message.mentions.values()) if message.act else "",
            is_at_her=message.mentions_persona or bool(quoted and quoted.is_hers),
            is_edited=message.is_edited,
        )

    def lines(self, messages: Sequence[Message], calls: Sequence[ToolCall]) -> tuple[ShownMessage | ShownCall, ...]:
        entries: list[tuple[datetime, ShownMessage | ShownCall]]
        entries = [(message.received_at, self.line(message)) for message in messages]
        for call in calls:
            later = (index for index, (moment, _) in enumerate(entries) if moment > call.created_at)
            # What she was told about a held call is an order to ask, which she would follow again.
            result = tr("held for a yes") if call.confirmation_id and call.step_id else call.result
            did = ShownCall(call.name, call.arguments, result or tr("unknown: it was cut off"))
            entries.insert(next(later, len(entries)), (call.created_at, did))
        return tuple(entry for _, entry in entries)


def _namesakes(messages: Sequence[Message], her_names: Sequence[str]) -> set[int]:
    """The senders whose name someone else here has too, or who have gone by more than one."""
    spelt = {(each.sender_name, each.sender_id) for each in messages if each.sender_id}
    pairs = {("".join(folded(name).split()), sender) for name, sender in spelt}
    bearers = Counter([*(name for name, _ in pairs), *("".join(folded(name).split()) for name in her_names)])
    names = Counter(sender for _, sender in pairs)
    return {sender for name, sender in pairs if bearers[name] > 1 or names[sender] > 1}
