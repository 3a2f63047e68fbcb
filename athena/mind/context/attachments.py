"""What came with the messages that a turn sees, and which pictures it is shown."""

from collections import defaultdict
from collections.abc import Mapping, Sequence

from athena.core import sql
from athena.core.rows import Columns
from channels_app.models import Attachment, Message

MESSAGES_LOOKED_AT = 6
MOST_PICTURES = 3

_ATTACHMENT = Columns(Attachment, without=["content"])
_ATTACHED = (
    f"SELECT {_ATTACHMENT} FROM channels_app_attachment attachment WHERE message_id = ANY(%(ids)s) ORDER BY id + 0"
)


def ask_media(messages: Sequence[Message]) -> sql.Pending[dict[int, list[Attachment]]]:
    """By message, without their content."""

    def by_message(rows: sql.Rows) -> dict[int, list[Attachment]]:
        found = defaultdict(list)
        for attachment in _ATTACHMENT.all(rows):
            found[attachment.message_id].append(attachment)
        return found

    ids = {pk for message in messages for pk in (message.pk, message.reply_to_id) if pk}
    return sql.query(_ATTACHED, by_message, ids=list(ids))


def pictures_in(
    recent: Sequence[Message], woke_her: Sequence[Message], media: Mapping[int, list[Attachment]]
) -> list[tuple[Message, Attachment, bytes | None]]:
    """Those of the last few messages, and of whatever the people who woke her are quoting."""
    if not media:
        return []
    quoted = [message.reply_to for message in woke_her if message.reply_to]
    looked_at = {each.pk: each for each in [*recent[-MESSAGES_LOOKED_AT:], *woke_her, *quoted] if not each.is_hers}
    pictures = [each for pk in looked_at for each in media.get(pk, []) if each.kind in Attachment.PICTURES]
    # A platform's own little faces have no picture, and need no remark.
    pictures = [each for each in pictures if each.media_type or each.kind == Attachment.Kind.IMAGE][-MOST_PICTURES:]
    contents = dict(Attachment.objects.filter(pk__in=[each.pk for each in pictures]).values_list("pk", "content"))
    return [
        (looked_at[each.message_id], each, bytes(content) if (content := contents.get(each.pk)) else None)
        for each in pictures
    ]
