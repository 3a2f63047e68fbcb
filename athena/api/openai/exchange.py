from dataclasses import dataclass

from athena.api.openai import conversations, own_chats, replacing, requests, turns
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
        """What is replaced goes first, in a transaction of its own, since forgetting waits for all the others."""
        persona, speaker, asked = self.persona, self.speaker, self.asked
        if speaker.key is None:
            conversations.take_back(persona, speaker, asked)
            key, self.message_id = conversations.say(persona, speaker, asked)
            return key
        key, is_new_to_her = own_chats.find(persona, speaker, asked), not own_chats.has_any(persona, speaker)
        if last := replacing.last_said(persona, key):
            if replacing.is_regenerated(last, asked):
                replacing.drop_answer(last)
            elif replacing.is_edited(last, asked, is_named=bool(speaker.conversation)):
                replacing.drop_exchange(last)
        self.message_id = turns.say(persona, key, speaker, asked, takes_history=is_new_to_her)
        return key

    def end(self, answer: ChatAnswer, as_sent: str) -> None:
        if not self.message_id:  # a chore
            return
        if self.speaker.key is None:
            conversations.note_reply(self.persona, self.speaker, self.asked, self.message_id, as_sent)
        turns.note_shown(answer)
