"""Questions with known evidence, asked of conversations that were imported into the product."""

from dataclasses import dataclass, replace
from datetime import timedelta
from pathlib import Path
from typing import Any

from benchmarks.workbench import import_messages, persona_named, read_conversations

FOLDS = 5


@dataclass(frozen=True)
class Question:
    dataset: str
    fold: int
    search: Any
    evidence: frozenset[int]  # ids of stored messages
    chatter: dict[int, str]  # a few unrelated messages of the same conversation

    def in_a_running_chat(self) -> "Question":
        """As a turn meets it: the last line of a dialogue that was about something else."""
        text = "\n".join([*self.chatter.values(), self.search.text])
        limits = replace(self.search.limits, skip_messages=list(self.chatter))
        return replace(self, search=replace(self.search, text=text, limits=limits, earlier=list(self.chatter)))


def load_questions(files: list[Path]) -> list[Question]:
    """Folds are whole conversations. A set with one conversation is split by question instead."""
    from memory.audience import audience_in
    from memory.search import vectors
    from memory.search.candidates import Limits
    from memory.search.request import Search

    questions = []
    for file in files:
        dataset, conversations = file.stem.split("-")[0], read_conversations(file)
        for number, conversation in enumerate(conversations):
            persona = persona_named(f"{file.stem}-{number}")
            channel = import_messages(persona, "bench:chat", "group", conversation["messages"])
            vectors.embed_missing(persona.pk)
            if vectors.missing(persona.pk).exists():
                raise SystemExit(f"Could not embed: {vectors.progress(persona.pk)['error']}")
            stored = list(channel.messages.order_by("time", "pk"))
            ids = {message.external_id: message.pk for message in stored}
            for place, asked in enumerate(conversation["questions"]):
                evidence = frozenset(ids[str(each)] for each in asked["evidence"] if str(each) in ids)
                lines = [each for each in stored[place * 37 % len(stored) :][:6] if each.pk not in evidence][:3]
                now = stored[-1].time + timedelta(days=1)
                search = Search(persona, audience_in(persona.pk, channel), asked["question"], now, limits=Limits())
                fold = (number if len(conversations) > 1 else place) % FOLDS
                chatter = {each.pk: " ".join(each.text.split()) for each in lines}
                questions += [Question(dataset, fold, search, evidence, chatter)] if evidence else []
    return questions
