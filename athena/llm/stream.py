"""Putting a reply together from a provider's chunks, however it cuts and labels them."""

import json
from collections.abc import Iterable, Iterator
from typing import Any

from athena.llm.quirks import REASONING_FIELDS
from athena.llm.types import Reply, SignedThinking, ToolRequest, Usage

DONE = b"[DONE]"
_THOUGHT_KINDS = ("think", "thought", "reasoning", "analysis")


def lines(blocks: Iterable[bytes]) -> Iterator[bytes]:
    """Split as bytes: text may hold U+2028, which is no line end here."""
    rest = b""
    for block in blocks:
        *whole, rest = (rest + block).split(b"\n")
        yield from filter(bytes.strip, whole)
    if rest.strip():
        yield rest


def event_data(blocks: Iterable[bytes]) -> Iterator[bytes]:
    """The data lines of a server-sent event stream."""
    return filter(None, (line[5:].strip() for line in lines(blocks) if line.startswith(b"data:")))


class Assembly:
    def __init__(self, endpoint: str) -> None:
        self.reply = Reply()
        self._thinking = SignedThinking(endpoint, [])
        self._by_index: dict[int, ToolRequest] = {}

    def add(self, chunk: dict[str, Any]) -> None:
        self.reply.usage = _usage(chunk.get("usage") or {}) or self.reply.usage
        for choice in (chunk.get("choices") or [])[:1]:
            delta = choice.get("delta") or choice.get("message") or {}
            self._add_content(delta)
            # Some providers give the same thinking in two fields.
            self.reply.reasoning += next(filter(None, (_words(delta.get(name)) for name in REASONING_FIELDS)), "")
            for detail in delta.get("reasoning_details") or []:
                self._add_detail(detail)
            for part in delta.get("tool_calls") or []:
                self._add_tool_part(part)
            self.reply.finish_reason = choice.get("finish_reason") or self.reply.finish_reason
        if self._thinking.details and self.reply.tool_requests:
            self.reply.tool_requests[0].thinking = self._thinking

    def _add_content(self, delta: dict[str, Any]) -> None:
        content = delta.get("content") or []
        for part in [{"text": content}] if isinstance(content, str) else content:
            # Gemini marks the whole of a message in which the answer follows the thinking's closing tag.
            if (_is_thought(delta) or _is_thought(part)) and "</thought>" not in _words(part):
                self.reply.reasoning += _words(part).removeprefix("<thought>")
            elif part.get("type", "text") in ("text", "output_text"):
                self.reply.text += part.get("text") or ""

    def _add_detail(self, piece: dict[str, Any]) -> None:
        """A block's text comes in pieces and its signature last. The signature holds only for the whole."""
        details = self._thinking.details
        is_same = details and all(details[-1].get(name) == piece.get(name) for name in ("type", "index"))
        if not is_same or piece.get("data") or details[-1].get("signature"):
            details.append(dict(piece))
            return
        for name, value in piece.items():
            if value:
                details[-1][name] = (details[-1].get(name) or "") + value if name in ("text", "summary") else value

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


def _is_thought(marked: dict[str, Any]) -> bool:
    google = (marked.get("extra_content") or {}).get("google") or {}
    kind = str(marked.get("type") or marked.get("channel"))
    return True in (marked.get("thought"), google.get("thought")) or kind.startswith(_THOUGHT_KINDS)


def _words(value: Any) -> str:
    """The text in a field that may be a string, a part or a list of parts."""
    if isinstance(value, list):
        return "".join(map(_words, value))
    if isinstance(value, dict):
        return _words([value.get(name) for name in ("text", "thinking", "reasoning", "summary", "content")])
    return value if isinstance(value, str) else ""


def _usage(reported: dict[str, Any]) -> Usage | None:
    """Zero prompt tokens is a server that does not count, not a free call."""
    if not (prompt := int(reported.get("prompt_tokens") or 0)):
        return None
    details = reported.get("prompt_tokens_details") or {}
    cached = reported.get("prompt_cache_hit_tokens") or details.get("cached_tokens")
    written = details.get("cache_write_tokens") or reported.get("cache_creation_input_tokens")
    # Gemini's thinking is only in the total.
    completion = max(int(reported.get("completion_tokens") or 0), int(reported.get("total_tokens") or 0) - prompt)
    return Usage(prompt, completion, int(cached or 0), cache_written_tokens=int(written or 0))
