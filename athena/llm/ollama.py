"""To and from Ollama's own chat API. Its OpenAI layer cannot set the window, and cuts a long prompt silently."""

import json
from typing import Any

from athena.llm.types import Profile

_NOT_OPTIONS = ("model", "stream", "tools", "think", "keep_alive", "format")


def request_body(openai_body: dict[str, Any], profile: Profile) -> dict[str, Any]:
    options = dict(openai_body)
    body = {name: options.pop(name) for name in _NOT_OPTIONS if name in options}
    messages = options.pop("messages")
    names = {call["id"]: call["function"]["name"] for each in messages for call in each.get("tool_calls", [])}
    options.pop("stream_options", None)
    if wanted := options.pop("response_format", None):
        body["format"] = wanted.get("json_schema", {}).get("schema", "json")
    if effort := options.pop("reasoning_effort", None):
        body.setdefault("think", effort != "none" and effort)
    options |= options.pop("options", {})
    options["num_predict"] = options.pop(profile.quirks.max_tokens_field)
    return body | {
        "messages": [_message(each, names) for each in messages],
        "options": options | {"num_ctx": profile.quirks.window_to_load},
        "truncate": False,
        "shift": False,
    }


def _message(message: dict[str, Any], names: dict[str, str]) -> dict[str, Any]:
    native = {"role": message["role"], "content": message["content"]}
    if isinstance(parts := message["content"], list):
        native["content"] = "".join(part.get("text", "") for part in parts)
        native["images"] = [part["image_url"]["url"].partition(",")[2] for part in parts if "image_url" in part]
    if functions := [call["function"] for call in message.get("tool_calls", [])]:
        native["tool_calls"] = [{"function": each | {"arguments": json.loads(each["arguments"])}} for each in functions]
    if "reasoning_content" in message:
        native["thinking"] = message["reasoning_content"]
    if "tool_call_id" in message:
        native["tool_name"] = names[message["tool_call_id"]]
    return native


def as_chunk(line: dict[str, Any]) -> dict[str, Any]:
    """Its messages read as OpenAI's deltas do. Only the ending and the counts differ."""
    ending = line.get("done_reason", "stop") if line.get("done") else None
    return {
        "choices": [{"delta": line.get("message"), "finish_reason": ending}],
        "usage": {"prompt_tokens": line.get("prompt_eval_count"), "completion_tokens": line.get("eval_count")},
    }
