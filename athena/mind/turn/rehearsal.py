"""A past turn again, under a draft of her files. No tool runs, nothing is sent, and only the cost is stored."""

import json
from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any

from django.db.models import QuerySet

from athena.core.phrases import phrase
from athena.core.text import parse_json
from athena.llm import completion, routing
from athena.llm.models import Task, Trial
from athena.llm.types import Exchange, Profile, Request, ToolRequest
from athena.mind.context import plugin_sections
from athena.mind.context.preview import character_from
from athena.mind.models import Step, ToolCall, Turn
from athena.mind.prompt.builder import build_system, join
from athena.mind.prompt.overrides import read_overrides
from athena.mind.prompt.transcript import LARGEST_RESULT, fit_exchanges
from athena.mind.registry import DECIDE, SEND_MESSAGE, Scene
from athena.mind.traces import trace_store
from athena.mind.turn.actions import speech_in
from athena.mind.turn.reply_text import spoken
from channels_app.chat_options import options_in
from personas.config import options_for
from personas.errors import Conflict, Invalid
from personas.models import Persona

MOST_CALLS = 3


@dataclass
class Rehearsal:
    speech: str = ""
    tools: list[ToolRequest] = field(default_factory=list)  # asked for, and not run
    is_unfinished: bool = False  # she wanted a tool's result that the old turn does not have


def rehearsable(persona: Persona) -> QuerySet[Turn]:
    asked = Step.objects.values("turn")
    return persona.turns.filter(is_scrubbed=False, is_delegated=False, channel__isnull=False, pk__in=asked).exclude(
        finished_at=None
    )


def rehearse(persona: Persona, turn_id: int, files: Mapping[str, str]) -> Rehearsal:
    """She sees the chat and her memories exactly as she did then. Only the system message is the draft's."""
    her, overrides = character_from(persona, files), read_overrides(options_for(persona.pk))
    turn = trace_store.whole(rehearsable(persona)).filter(pk=turn_id).first()
    if turn is None:
        raise Conflict(phrase("This turn cannot be rehearsed: its prompt was erased, or it has not finished."))
    sections = trace_store.sections_of(list(turn.steps.all())[-1])
    world = "\n\n".join(each.text for each in sections if each.message == "user" and each.section != "pictures")
    tools: list[dict[str, Any]] = next((json.loads(each.text) for each in sections if each.message == "tools"), [])
    scene = Scene(persona, turn.channel, turn, options_in(persona.pk, turn.channel))
    scene.speakers().update(turn.stimuli.exclude(message=None).values_list("message__sender_name", flat=True))
    added, exchanges = plugin_sections.for_the_system_message(scene, her), list[Exchange]()

    def compose(profile: Profile) -> Request:
        system = join(build_system(her, profile, tools, overrides, added), "system")
        return Request(system, world, fit_exchanges(exchanges, LARGEST_RESULT), tools)

    profiles = routing.profiles_for(Task.REPLY, persona.pk)
    channel = str(turn.channel.key) if turn.channel else ""
    job = completion.ModelJob(persona.pk, Trial.REHEARSAL, profiles, compose, channel, is_awaited=True)
    result, old_calls = Rehearsal(), list(turn.tool_calls.all())
    for _ in range(MOST_CALLS):
        reply = completion.complete(job)
        if not reply.tool_requests:
            result.speech = speech_in(reply.text, scene)
            return result
        asked = [request for request in reply.tool_requests if request.name != SEND_MESSAGE]
        result.tools += asked
        sent = (_argument(each, "text") for each in reply.tool_requests if each not in asked)
        words = (spoken(text, persona.names, scene.speakers()).words for text in sent)
        result.speech = "\n\n".join(dict.fromkeys(words))
        if result.speech or all(map(_is_silence, reply.tool_requests)):
            return result
        results = [_old_result(request, old_calls) for request in reply.tool_requests]
        if not all(results):
            break
        exchanges.append(Exchange(reply, results))
    result.is_unfinished = True
    return result


def _is_silence(request: ToolRequest) -> bool:
    return request.name == DECIDE and _argument(request, "action") in ("", "silence")


def _argument(request: ToolRequest, name: str) -> str:
    try:
        return str(parse_json(request.arguments).get(name) or "")
    except (Invalid, AttributeError):
        return ""


def _old_result(request: ToolRequest, old_calls: list[ToolCall]) -> str:
    """What the same tool returned in the old turn. Each result is used once."""
    call = next((call for call in old_calls if call.name == request.name), None)
    if call is None:
        return ""
    old_calls.remove(call)
    return call.result
