"""Putting a reply together from a provider's chunks, however it cuts and labels them."""

import json
from collections.abc import Iterable, Iterator
from typing import Any

from personas.llm.quirks import REASONING_FIELDS
from personas.llm.types import Reply, ToolRequest, Usage

DONE = b"[DONE]"


def event_data(blocks: Iterable[bytes]) -> Iterator[bytes]:
    """The data lines of a server-sent event stream. Split as bytes: text may hold U+2028, which is no line end here."""
    rest = b""
    for block in blocks:
        *lines, rest = (rest + block).split(b"\n")
        yield from filter(None, (line[5:].strip() for line in lines if line.startswith(b"data:")))
    if rest.startswith(b"data:"):
        yield rest[5:].strip()


class Assembly:
    def __init__(self) -> None:
        self.reply = Reply()
        self._by_index: dict[int, ToolRequest] = {}

    def add(self, chunk: dict[str, Any]) -> None:
        self.reply.usage = _usage(chunk.get("usage") or {}) or self.reply.usage
        for choice in (chunk.get("choices") or [])[:1]:
            delta = choice.get("delta") or choice.get("message") or {}
            self._add_content(delta.get("content") or "")
            self.reply.reasoning += next((delta[name] for name in REASONING_FIELDS if delta.get(name)), "")
            for part in delta.get("tool_calls") or []:
                self._add_tool_part(part)
            self.reply.finish_reason = choice.get("finish_reason") or self.reply.finish_reason

    def _add_content(self, content: str | list[dict[str, Any]]) -> None:
        if isinstance(content, str):
            self.reply.text += content
        else:
            self.reply.text += "".join(part.get("text") or "" for part in content if part.get("type") == "text")

    def _add_tool_part(self, part: dict[str, Any]) -> None:
        function = part.get("function") or {}
        request = self._request_for(part.get("index"), part.get("id") or "", function.get("name") or "")
        request.id = request.id or part.get("id") or ""
        request.name = request.name or function.get("name") or ""
        arguments = function.get("arguments")
        if arguments is not None:
            request.arguments += arguments if isinstance(arguments, str) else json.dumps(arguments)
        request.extra_content = part.get("extra_content") or request.extra_content

    def _request_for(self, index: int | None, call_id: str, name: str) -> ToolRequest:
        """Group by index; with none, by id; with neither, a name opens a call and anything else continues the last."""
        requests = self.reply.tool_requests
        if index is not None:
            request = self._by_index.get(index)
            if request and name and call_id and request.id not in ("", call_id):
                request = None  # some servers number every call 0
        elif call_id:
            request = next((known for known in requests if known.id == call_id), None)
        else:
            request = requests[-1] if requests and not name else None
        if request is None:
            requests.append(request := ToolRequest())
        if index is not None:
            self._by_index[index] = request
        return request


def _usage(reported: dict[str, Any]) -> Usage | None:
    """Zero prompt tokens is a server that does not count, not a free call."""
    if not reported.get("prompt_tokens"):
        return None
    cached = reported.get("prompt_cache_hit_tokens") or (reported.get("prompt_tokens_details") or {}).get(
        "cached_tokens"
    )
    return Usage(int(reported["prompt_tokens"]), int(reported.get("completion_tokens") or 0), int(cached or 0))
