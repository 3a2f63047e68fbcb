"""The recent talk, split at the first message that woke her. Recall and lore both go by it."""

from collections.abc import Iterable, Sequence

from athena.core.text import clip
from athena.mind.models import Stimulus
from channels_app.models import Message

LINES_OF_CONTEXT = 3


class Talk:
    def __init__(self, messages: Sequence[Message], stimuli: Sequence[Stimulus], notes: Iterable[str]) -> None:
        """`notes` are the texts of the timers and interests that woke her."""
        waking = {stimulus.message_id for stimulus in stimuli}
        start = next((number for number, message in enumerate(messages) if message.pk in waking), len(messages))
        self.earlier, self.unread = messages[:start], messages[start:]
        self.just_before = self.earlier[-LINES_OF_CONTEXT:]
        self.notes = list(filter(None, [*notes, *(stimulus.text for stimulus in stimuli)]))
        self.senders = {stimulus.message.sender_id for stimulus in stimuli if stimulus.message}

    def to_recall_for(self) -> str:
        """A few earlier lines and then, as one line, all that she is about to answer."""
        latest = " ".join(
            [*(message.wording for message in self.unread if message.sender_id in self.senders), *self.notes]
        )
        lines = [clip(message.wording, 60) for message in self.just_before]
        return "\n".join(" ".join(line.split()) for line in [*lines, clip(latest, 200)]) if latest.strip() else ""

    def latest(self) -> str:
        return "\n".join([*(message.wording[:500] for message in (*self.just_before, *self.unread[-20:])), *self.notes])
