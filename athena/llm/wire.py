"""A request as the OpenAI body that one provider accepts."""

import base64
import hashlib
from typing import Any

from athena.core.language import tr
from athena.core.text import parse_json, quoted
from athena.llm import cache_marks
from athena.llm.quirks import Quirks
from athena.llm.schemas import wire_name, wire_tool
from athena.llm.types import Exchange, Profile, Request, ToolRequest
from personas.errors import Invalid

Message = dict[str, Any]


def request_body(request: Request, profile: Profile, output_tokens: int) -> dict[str, Any]:
    quirks = profile.quirks
    body: dict[str, Any] = {**profile.extra_body, quirks.max_tokens_field: output_tokens}
    body |= {"model": profile.model, "messages": _messages(request, profile), "stream": True}
    if request.tools and profile.has_tools:
        body["tools"] = [wire_tool(tool) for tool in request.tools]
        if not quirks.reasons_with_tools:
            body["reasoning_effort"] = "none"
    if quirks.asks_for_usage:
        body["stream_options"] = {"include_usage": True}
    if request.json_schema and quirks.has_json_schema:
        body["response_format"] = {
            "type": "json_schema",
            "json_schema": {"name": "answer", "schema": request.json_schema},
        }
    return body


def _messages(request: Request, profile: Profile) -> list[Message]:
    """One system message, then strict alternation, which is all that some chat templates take."""
    quirks = profile.quirks
    before = "" if quirks.has_system_role else f"{request.system}\n\n"
    messages: list[Message] = [{"role": "user", "content": _user_content(request, before, quirks)}]
    if quirks.has_system_role:
        # Tools come before it in the prompt, so its mark caches them too.
        system = cache_marks.marked(request.system) if quirks.wants_cache_marks else request.system
        messages.insert(0, {"role": "system", "content": system})
    for exchange in request.exchanges:
        messages += _with_tools(exchange, profile) if profile.has_tools else _as_text(exchange)
    # Writing to the cache costs extra, which pays only in work that goes on for more rounds.
    if quirks.wants_cache_marks and len(request.exchanges) > 1:
        messages[-1]["content"] = cache_marks.marked(messages[-1]["content"])
    return messages


def _user_content(request: Request, before: str, quirks: Quirks) -> str | list[cache_marks.Part]:
    lasting = len(before) + request.lasting if quirks.wants_cache_marks else 0
    urls = (f"data:image/jpeg;base64,{base64.b64encode(picture).decode()}" for picture in request.pictures)
    parts = cache_marks.marked_beginning(before + request.user, lasting)
    parts += ({"type": "image_url", "image_url": {"url": url}} for url in urls)
    return parts if len(parts) > 1 else before + request.user


def _with_tools(exchange: Exchange, profile: Profile) -> list[Message]:
    calls = [_tool_call(request, profile.quirks) for request in exchange.reply.tool_requests]
    assistant: Message = {"role": "assistant", "content": exchange.reply.text, "tool_calls": calls}
    if profile.quirks.wants_reasoning_back:
        assistant["reasoning_content"] = exchange.reply.reasoning
    for request in exchange.reply.tool_requests:
        if request.thinking and request.thinking.endpoint == profile.name:
            assistant["reasoning_details"] = request.thinking.details
    results = zip(calls, exchange.results, strict=True)
    return [assistant, *({"role": "tool", "tool_call_id": call["id"], "content": result} for call, result in results)]


def _as_text(exchange: Exchange) -> list[Message]:
    names = ", ".join(request.name for request in exchange.reply.tool_requests)
    return [
        {"role": "assistant", "content": tr("(I tried: {})", names)},
        {"role": "user", "content": "\n".join([tr("What came of it:"), *exchange.results])},
    ]


def _tool_call(request: ToolRequest, quirks: Quirks) -> Message:
    # Servers parse earlier arguments again, and refuse the whole request if they are broken.
    try:
        arguments = parse_json(request.arguments)
    except Invalid:
        arguments = None
    length = quirks.tool_call_id_length
    call: Message = {
        "id": hashlib.sha256(request.id.encode()).hexdigest()[:length] if length else request.id,
        "type": "function",
        "function": {
            "name": wire_name(request.name),
            "arguments": quoted(arguments if isinstance(arguments, dict) else {}),
        },
    }
    if request.extra_content is not None:
        call["extra_content"] = request.extra_content
    return call
