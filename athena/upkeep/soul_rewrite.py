"""A soul that describes her from outside, written again as "I". It is a proposal: nothing is saved here."""

import re

from athena.core.language import speaking
from athena.core.templates import environment
from athena.core.text import estimate_tokens
from athena.llm import completion, routing
from athena.llm.models import Task, Trial
from athena.llm.types import ModelError, Profile, Request
from personas.errors import Conflict
from personas.formats import native
from personas.models import Persona

REASON = "Rewritten in the first person"


def rewritten(persona: Persona) -> str:
    with speaking(persona.language):
        system = environment("tools").get_template("first_person.jinja").render(name=persona.name)

    def compose(profile: Profile) -> Request:
        if estimate_tokens(system + persona.soul) > profile.prompt_tokens:
            raise Conflict("Her soul is too long for this model's window. Move some of it to lore.md first.")
        return Request(system, persona.soul)

    reply = completion.complete(
        completion.ModelJob(
            persona.pk, Trial.REWRITE, routing.profiles_for(Task.REPLY, persona.pk), compose, is_awaited=True
        )
    )
    soul = re.sub(r"\A```\w*\n(.*)\n```\Z", r"\1", reply.text.strip(), flags=re.S)
    if not soul or reply.finish_reason == "length":
        raise ModelError("The model's answer was empty or cut off, so nothing is proposed.")
    return native.parse({native.SOUL: f"{soul}\n"}, fallback_name="").soul
