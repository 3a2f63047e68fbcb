from dataclasses import dataclass

from athena.api.openai import conversations, requests, turns
from athena.api.openai.speakers import Speaker
from athena.api.openai.turns import ChatAnswer
from channels_app.keys import Key
from personas.models import Persona


@dataclass
class ChatExchange:
    """One request, from its message to her answer."""

    persona: Persona
    speaker: Speaker
    asked: requests.Asked
    message_id: int = 0

    def begin(self) -> Key:
        if key := self.speaker.key:
            self.message_id = turns.say(self.persona, key, self.speaker.name, self.asked)
        else:
            key, self.message_id = conversations.say(self.persona, self.speaker, self.asked)
        return key

    def end(self, answer: ChatAnswer, as_sent: str) -> None:
        if self.speaker.key is None:
            conversations.note_reply(self.persona, self.speaker, self.asked, self.message_id, as_sent)
        turns.note_shown(answer)
