"""Separating what a model says from the reasoning and tool syntax that it wrote into its text."""

import json
import re
import uuid

from personas.errors import Invalid
from personas.llm.quirks import REASONING_TAGS
from personas.llm.types import Reply, ToolRequest
from personas.text import parse_json, storable

UNREADABLE_CALL = "unreadable_call"

_TAGS = "|".join(map(re.escape, REASONING_TAGS))
_REASONING_TAG = re.compile(rf"<(/?)(?:{_TAGS})\s*>", re.I)
_TAGGED_CALL = re.compile(r"<tool_call>(.*?)(?:</tool_call>|\Z)", re.S)
_OTHER_CALL = re.compile(
    r"<function[=_ ]|</tool_call>|\[TOOL_CALLS\]|<[|｜][\w▁｜|]*(?:tool|DSML|channel)|<invoke ", re.I
)
_FENCE = re.compile(r"\A```(?:json)?\s*(.*?)\s*```\Z", re.S)
_BARE_CALL = re.compile(r'\A\[?\s*\{\s*"name"\s*:\s*"[\w.-]+"\s*,\s*"(?:arguments|parameters)"')
_MAYBE_MARKUP = re.compile(r"<(?![\s\d])|\[(?:T|\Z)|\A\s*[{\[`]")


def split_reasoning(text: str) -> tuple[str, str]:
    """Return (speech, reasoning). A closing tag with no opener ends reasoning that the chat template began."""
    speech: list[str] = []
    reasoning: list[str] = []
    position, inside = 0, False
    for tag in _REASONING_TAG.finditer(text):
        (reasoning if inside else speech).append(text[position : tag.start()])
        if tag[1] and not inside:
            reasoning += speech
            speech.clear()
        position, inside = tag.end(), not tag[1]
    (reasoning if inside else speech).append(text[position:])
    return "".join(speech).strip(), "".join(reasoning).strip()


def has_tool_syntax(text: str) -> bool:
    return bool(_TAGGED_CALL.search(text) or _OTHER_CALL.search(text))


def safe_draft(text: str) -> str:
    """The part of unfinished speech that cannot turn out to be markup."""
    speech = split_reasoning(text)[0]
    doubt = _MAYBE_MARKUP.search(speech)
    return storable(speech[: doubt.start()] if doubt else speech)


def unfenced(text: str) -> str:
    return _FENCE.sub(r"\1", text.strip())


def tidy(raw: Reply) -> Reply:
    """Move inline reasoning and inline tool calls to their own fields, and give every call an id of its own."""
    text, inline_reasoning = split_reasoning(storable(raw.text))
    text, written = _written_calls(text)
    requests: list[ToolRequest] = []
    for request in raw.tool_requests or written:
        is_usable = request.id and all(request.id != earlier.id for earlier in requests)
        call_id = storable(request.id) if is_usable else f"call_{uuid.uuid4().hex[:12]}"
        name = re.sub(r"[^a-zA-Z0-9_-]", "_", request.name.removeprefix("functions."))[:64] or UNREADABLE_CALL
        requests.append(ToolRequest(call_id, name, storable(request.arguments), request.extra_content))
    reasoning = "\n".join(filter(None, [storable(raw.reasoning).strip(), inline_reasoning]))
    return Reply(text, reasoning, requests, raw.finish_reason, raw.usage)


def _written_calls(text: str) -> tuple[str, list[ToolRequest]]:
    """Servers with no parser for a model's tool syntax pass it on as text."""
    if bodies := _TAGGED_CALL.findall(text):
        return _TAGGED_CALL.sub("", text).strip(), [_call_in(body) for body in bodies]
    if _BARE_CALL.match(unfenced(text)):
        return "", [_call_in(unfenced(text))]
    if other := _OTHER_CALL.search(text):
        return text[: other.start()].strip(), [ToolRequest(name=UNREADABLE_CALL, arguments=text[other.start() :])]
    return text, []


def _call_in(body: str) -> ToolRequest:
    try:
        call = parse_json(body)
    except Invalid:
        call = None
    if not isinstance(call, dict) or not isinstance(call.get("name"), str):
        return ToolRequest(name=UNREADABLE_CALL, arguments=body)
    arguments = call.get("arguments", call.get("parameters", {}))
    written = arguments if isinstance(arguments, str) else json.dumps(arguments, ensure_ascii=False)
    return ToolRequest(name=call["name"], arguments=written)
