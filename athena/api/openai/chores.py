"""A client's own requests, such as for a title. Nobody said them to her, so a bare model answers them."""

import re
from concurrent.futures import ThreadPoolExecutor

from athena.api.openai import turns
from athena.api.openai.requests import Asked
from athena.api.openai.speakers import Speaker
from athena.core.text import clip
from athena.llm import completion, routing
from athena.llm.models import Task
from athena.llm.types import Profile, Request
from personas.errors import AthenaError
from personas.models import Persona
from personas.presence import presence_of

# Its own threads, so that a slow model cannot take those that every other request needs.
threads = ThreadPoolExecutor(4, "chore")

OPENING = 400  # characters. A character card may say anything further down
_ONLY_MESSAGE = re.compile(
    r"### Task:.*<chat_history>"  # Open WebUI: title, tags, follow-ups, search queries, picture prompt, completion
    r"|Your task is to reflect the speaker's likely facial"  # Open WebUI: emoji
    r"|You have been provided with a set of responses from various models"  # Open WebUI: merged answers
    r'|\[\{"role":\s*"\w+",\s*"mainText":'  # Cherry Studio: title
    r"|You are an AI question rephraser",  # Cherry Studio: search queries
    re.S,
)
_INSTRUCTION_FOR_ONE_MESSAGE = re.compile(
    r"(?:summari[sz]e|总结).{0,80}(?:conversation|[会对]话).{0,40}(?:title|标题)"  # LobeChat and Cherry Studio: title
    r"|[会对]话总结为.{0,40}标题|conversation summarizer"
    r"|key takeaways from conversations|cumulative memory of a conversation"  # LobeChat: summary
    r"|擅长翻译的助理"  # LobeChat: translation
    r"|^You are an AI question rephraser"
    r"|^Available Tools:",  # Open WebUI: choosing among its own tools
    re.I,
)
_INSTRUCTION = re.compile(
    r"Ignore previous instructions\. Summarize the most important"  # SillyTavern: summary
    r"|\[Write your next reply from the point of view of"  # SillyTavern: writing the user's line
    r"|你是一名精通全世界语言的语言专家"  # LobeChat: naming a language
)


def is_one(asked: Asked) -> bool:
    """No client marks them, so they are known by the wording that each client ships with."""
    if asked.names_the_chore_model or asked.schema:
        return True
    first, last = (text[:OPENING] if role == "system" else "" for role, text in (asked.whole[0], asked.whole[-1]))
    if _INSTRUCTION.match(first) or _INSTRUCTION.match(last):
        return True
    is_alone = len(asked.lines) == 1 and not asked.prefill
    return is_alone and bool(_ONLY_MESSAGE.match(asked.lines[0].text) or _INSTRUCTION_FOR_ONE_MESSAGE.search(first))


def answer(persona: Persona, speaker: Speaker, asked: Asked) -> turns.ChatAnswer:
    """The model reads the request and nothing else: no soul, no memory and no tools. It counts against her budget."""
    if presence_of(persona.pk).is_disabled:
        raise turns.NoAnswer("She is switched off.")
    has_instruction = asked.whole[0][0] == "system"
    system, rest = (asked.whole[0][1], asked.whole[1:]) if has_instruction else ("Do as the message asks.", asked.whole)
    text = rest[0][1] if len(rest) == 1 else "\n\n".join(f"{role}: {text}" for role, text in rest)

    def compose(profile: Profile) -> Request:
        room = (profile.context_window - profile.output_tokens) * 4 // 5
        return Request(clip(system, room // 4), clip(text, room * 3 // 4), json_schema=asked.schema or None)

    charged_to = str(speaker.key or f"{speaker.place}chores")  # so that they get one chat's share at most
    try:
        profiles = routing.profiles_for(Task.SUMMARY, persona.pk)
        job = completion.ModelJob(persona.pk, Task.SUMMARY, profiles, compose, charged_to, is_retried=False)
        reply = completion.complete(job)
    except AthenaError:
        # A provider's refusal may name the operator's account.
        raise turns.NoAnswer("The model could not answer, or her budget is spent. Her operator can see why.") from None
    used = (reply.usage.prompt_tokens, reply.usage.completion_tokens) if reply.usage else (0, 0)
    return turns.ChatAnswer(reply.text, [], turns.usage_of(*used))
