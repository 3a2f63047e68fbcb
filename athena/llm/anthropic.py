"""To and from Anthropic's Messages API. Its OpenAI layer caches nothing."""

import json
import re
from itertools import groupby
from typing import Any

Block = dict[str, Any]

VERSION = "2023-06-01"
# Its OpenAI layer passes over these, and this API would refuse them.
_OPENAI_ONLY = (
    "stream_options",
    "response_format",
    "reasoning_effort",
    "presence_penalty",
    "frequency_penalty",
    "seed",
)
_ENDINGS = {"max_tokens": "length", "model_context_window_exceeded": "length", "tool_use": "tool_calls"}


def request_body(openai_body: dict[str, Any]) -> dict[str, Any]:
    body = {name: value for name, value in openai_body.items() if name not in _OPENAI_ONLY}
    turns = groupby(body["messages"], lambda message: message["role"].replace("tool", "user"))
    body["messages"] = [
        {"role": role, "content": [block for each in messages for block in _blocks(each)]} for role, messages in turns
    ]
    if body["messages"][0]["role"] == "system":
        body["system"] = body["messages"].pop(0)["content"]
    if "tools" in body:
        body["tools"] = [_tool(**tool["function"]) for tool in body["tools"]]
    return body


def _tool(parameters: dict[str, Any], **named: str) -> dict[str, Any]:
    return named | {"input_schema": parameters}


def _blocks(message: dict[str, Any]) -> list[Block]:
    content = message["content"]
    parts = content if isinstance(content, list) else [{"type": "text", "text": content}]
    if message["role"] == "tool":
        result = {"type": "tool_result", "tool_use_id": _id(message["tool_call_id"]), "content": parts[0]["text"]}
        return [{name: value for name, value in parts[0].items() if name == "cache_control"} | result]
    return [
        *map(_thinking, message.get("reasoning_details", [])),
        *(_picture(part) if "image_url" in part else part for part in parts if part.get("text", ".").strip()),
        *map(_tool_use, message.get("tool_calls", [])),
    ]


def _thinking(detail: dict[str, Any]) -> Block:
    if "data" in detail:
        return {"type": "redacted_thinking", "data": detail["data"]}
    return {"type": "thinking", "thinking": detail.get("text", ""), "signature": detail.get("signature", "")}


def _picture(part: dict[str, Any]) -> Block:
    data = part["image_url"]["url"].partition(",")[2]
    return {"type": "image", "source": {"type": "base64", "media_type": "image/jpeg", "data": data}}


def _tool_use(call: dict[str, Any]) -> Block:
    name, arguments = call["function"]["name"], json.loads(call["function"]["arguments"])
    return {"type": "tool_use", "id": _id(call["id"]), "name": name, "input": arguments}


def _id(call_id: str) -> str:
    """The call may be another provider's, made before this one was fallen back on."""
    return re.sub(r"[^A-Za-z0-9_-]", "_", call_id)


class Events:
    """Reads one answer's events as OpenAI chunks. The counts come partly at its start and partly at its end."""

    def __init__(self) -> None:
        self.counts: dict[str, int] = {}

    def as_chunk(self, event: dict[str, Any]) -> dict[str, Any]:
        reported = event.get("message", event).get("usage") or {}
        self.counts |= {name: count for name, count in reported.items() if isinstance(count, int)}
        piece = event.get("content_block") or event.get("delta") or {}
        reason = piece.get("stop_reason")
        choice = {
            "delta": _delta(piece, event.get("index", 0)),
            "finish_reason": reason and _ENDINGS.get(reason, "stop"),
        }
        return {"choices": [choice], "usage": self._usage()}

    def _usage(self) -> dict[str, Any]:
        read, written = (self.counts.get(f"cache_{kind}_input_tokens", 0) for kind in ("read", "creation"))
        return {
            "prompt_tokens": self.counts.get("input_tokens", 0) + read + written,
            "completion_tokens": self.counts.get("output_tokens", 0),
            "prompt_tokens_details": {"cached_tokens": read, "cache_write_tokens": written},
        }


def _delta(piece: Block, index: int) -> dict[str, Any]:
    match piece.get("type"):
        case "text" | "text_delta":
            return {"content": piece["text"]}
        case "tool_use":
            return {"tool_calls": [{"index": index, "id": piece["id"], "function": {"name": piece["name"]}}]}
        case "input_json_delta":
            return {"tool_calls": [{"index": index, "function": {"arguments": piece["partial_json"]}}]}
        case "thinking" | "thinking_delta" | "signature_delta":
            detail = {"index": index, "text": piece.get("thinking", ""), "signature": piece.get("signature")}
            return {"reasoning_details": [detail]}
        case "redacted_thinking":
            return {"reasoning_details": [{"index": index, "data": piece["data"]}]}
    return {}
