"""Fitting what she says into as many messages as the place allows."""

from athena.core.language import tr, tr_phrase
from athena.core.rows import update
from channels_app.bubbles import cut_to_length, split_bubbles
from channels_app.connections.abilities import Reach
from channels_app.models import Attachment, Channel, Delivery, Message, Transport
from channels_app.outbox import Bubble
from channels_app.platforms.description import Ability
from personas.errors import Conflict


def as_bubbles(
    channel: Channel,
    reach: Reach | None,
    text: str,
    *,
    most: int,
    answers: Message | None,
    is_proactive: bool,
    quotes: bool,
    file: Attachment | None,
) -> list[Bubble]:
    """Uses up replies of the channel's window. A refusal's message is for her. `text` is what a spoken file says."""
    most = 1 if channel.is_turn_based else most
    if reach and (why := reach.why_not(channel.kind, is_proactive=is_proactive)):
        raise Conflict(tr_phrase("It was not sent. {}", why))
    if file and (why := why_no_file(channel, reach, file.kind)):
        raise Conflict(tr_phrase("It was not sent. {}", why))

    spoken, text = (text, "") if file and file.is_transcribed else ("", text)
    texts = _fitted(text, most, reach, files=file is not None) if reach else split_bubbles(text, most)
    may_quote = quotes and reach is not None and reach.abilities[Ability.QUOTE].may_queue
    window = reach.window if reach else None
    bubbles = []
    for number, (words, attachment) in enumerate(
        [*((each, None) for each in texts), *([(spoken, file)] if file else [])], 1
    ):
        delivery = Delivery(is_proactive=is_proactive, quotes=may_quote and number == 1)
        if reach and window:  # fixed now, so that another try is the same request
            delivery.encrypted_context, delivery.number = window.encrypted_context, window.used + number
            delivery.expires_at = reach.closes_at
            if answers and answers.encrypted_context and reach.closes_at is None:  # replies are not counted there
                delivery.encrypted_context = answers.encrypted_context
        bubbles.append(Bubble(words, delivery, attachment))
    if window:
        update(window, used=window.used + len(bubbles))
    return bubbles


def why_no_file(channel: Channel, reach: Reach | None, kind: str) -> str:
    """Empty if a file of that kind can be sent there."""
    if reach is None:
        return "" if channel.transport == Transport.SOCKET else tr_phrase("This chat takes only text.")
    return "" if (standing := reach.abilities[Ability(kind)]).may_queue else tr(standing.reason)


def _fitted(text: str, most: int, reach: Reach, *, files: int) -> list[str]:
    """Bubbles are merged until they fit the replies that are left, and cut where one is too long for the platform."""
    platform, room = reach.platform, len(text) if reach.replies_left is None else reach.replies_left - files
    for count in range(max(min(most, room), 1), 0, -1):
        bubbles = [
            piece
            for each in split_bubbles(text, count)
            for piece in cut_to_length(each, platform.longest, platform.measure)
        ]
        if len(bubbles) <= room:
            return bubbles
    raise Conflict(
        tr(
            "It was not sent: it is too much for the {} messages of {} characters "
            "that the platform allows before someone writes again.",
            reach.replies_left,
            platform.longest,
        )
    )
