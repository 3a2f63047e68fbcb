"""A request as the JSON body that one provider accepts."""

import base64
import hashlib
from typing import Any

from personas.errors import Invalid
from personas.llm.quirks import Quirks
from personas.llm.types import Exchange, Profile, Request, ToolRequest
from personas.text import parse_json, quoted

Message = dict[str, Any]


def request_body(request: Request, profile: Profile, output_tokens: int) -> dict[str, Any]:
    quirks = profile.quirks
    body: dict[str, Any] = {**profile.extra_body, quirks.max_tokens_field: output_tokens}
    body |= {"model": profile.model, "messages": _messages(request, profile), "stream": True}
    if request.tools and profile.has_tools:
        body["tools"] = request.tools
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
    messages: list[Message]
    if profile.quirks.has_system_role:
        messages = [{"role": "system", "content": request.system}, {"role": "user", "content": request.user}]
    else:
        messages = [{"role": "user", "content": f"{request.system}\n\n{request.user}"}]
    if request.pictures:
        urls = (f"data:image/jpeg;base64,{base64.b64encode(picture).decode()}" for picture in request.pictures)
        words = {"type": "text", "text": messages[-1]["content"]}
        messages[-1]["content"] = [words, *({"type": "image_url", "image_url": {"url": url}} for url in urls)]
    for exchange in request.exchanges:
        messages += _with_tools(exchange, profile.quirks) if profile.has_tools else _as_text(exchange)
    return messages


def _with_tools(exchange: Exchange, quirks: Quirks) -> list[Message]:
    calls = [_tool_call(request, quirks) for request in exchange.reply.tool_requests]
    assistant: Message = {"role": "assistant", "content": exchange.reply.text, "tool_calls": calls}
    if quirks.wants_reasoning_back:
        assistant["reasoning_content"] = exchange.reply.reasoning
    results = zip(calls, exchange.results, strict=True)
    return [assistant, *({"role": "tool", "tool_call_id": call["id"], "content": result} for call, result in results)]


def _as_text(exchange: Exchange) -> list[Message]:
    names = ", ".join(request.name for request in exchange.reply.tool_requests)
    return [
        {"role": "assistant", "content": f"(I tried: {names})"},
        {"role": "user", "content": "What came of it:\n" + "\n".join(exchange.results)},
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
        "function": {"name": request.name, "arguments": quoted(arguments if isinstance(arguments, dict) else {})},
    }
    if request.extra_content is not None:
        call["extra_content"] = request.extra_content
    return call
