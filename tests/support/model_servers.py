"""Ollama, LM Studio and Anthropic, as far as their own APIs differ from OpenAI's. Each goes with `serving`."""

import json
import re
from collections import deque

from tests.support.scripted_model import count_tokens


def _listed(names):
    return 200, {}, {"object": "list", "data": [{"id": name, "object": "model"} for name in names]}


class Ollama:
    """It holds 4,096 tokens unless told otherwise, and cuts a longer prompt without a word."""

    def __init__(self, models=("qwen3:8b", "nomic-embed-text:latest"), trained_window=40_960):
        self.models, self.trained_window = models, trained_window
        self.script, self.requests, self.cut = deque(), [], 0

    def __call__(self, request):
        if request.path == "/":
            return 200, {"Content-Type": "text/plain"}, b"Ollama is running"
        if request.path == "/v1/models":
            return _listed(self.models)
        if request.path not in ("/api/show", "/api/chat"):
            return 404, {}, b"404 page not found"
        body = json.loads(request.body)
        if body["model"] not in self.models:
            return 404, {}, {"error": f"model '{body['model']}' not found"}
        if request.path == "/api/show":
            about = {"general.architecture": "qwen3", "qwen3.context_length": self.trained_window}
            return 200, {}, {"model_info": about}
        return self._chat(body)

    def _chat(self, body):
        self.requests.append(body)
        for message in body["messages"]:
            arguments = [call["function"]["arguments"] for call in message.get("tool_calls", [])]
            if not isinstance(message["content"], str) or not all(isinstance(each, dict) for each in arguments):
                return 400, {}, {"error": "json: cannot unmarshal into Go struct field ChatRequest.messages"}
        if count_tokens(body) > min(body.get("options", {}).get("num_ctx", 4096), self.trained_window):
            if body.get("truncate") is False:
                return 400, {}, {"error": "the input length exceeds the context length"}
            self.cut += 1
        message = self.script.popleft() if self.script else {"content": "Hello."}
        ending = {"done": True, "done_reason": "stop", "prompt_eval_count": count_tokens(body), "eval_count": 7}
        lines = [
            {"message": {"role": "assistant", "content": ""} | message, "done": False},
            {"message": {"role": "assistant", "content": ""}} | ending,
        ]
        return 200, {"Content-Type": "application/x-ndjson"}, "".join(f"{json.dumps(x)}\n" for x in lines).encode()


class LMStudio:
    """A model keeps the window that it was loaded with. An unknown path gets 200 and an error."""

    def __init__(self, loaded_window=None):
        self.loaded_window, self.requests = loaded_window, []

    def __call__(self, request):
        if request.path == "/v1/models":
            return _listed(["gemma-3-4b-it", "text-embedding-nomic-embed-text-v1.5"])
        if request.path == "/api/v0/models":
            about = {"id": "gemma-3-4b-it", "state": "not-loaded", "max_context_length": 131_072}
            loaded = {"state": "loaded", "loaded_context_length": self.loaded_window} if self.loaded_window else {}
            return 200, {}, {"data": [about | loaded]}
        if request.path != "/v1/chat/completions":
            return 200, {}, {"error": f"Unexpected endpoint or method. (GET {request.path}). Returning 200 anyway"}
        self.requests.append(json.loads(request.body))
        return 200, {}, {"choices": [{"message": {"content": "Hello."}, "finish_reason": "stop"}]}


class Anthropic:
    """It caches up to each mark, and finds an entry again at a mark or at most 20 blocks before one."""

    KEY = "hunter2-very-secret"
    FIELDS = frozenset(["model", "messages", "system", "tools", "max_tokens", "stream", "thinking", "temperature"])

    def __init__(self):
        self.script, self.requests, self.cached = deque(), [], set()

    def __call__(self, request):
        if request.headers["x-api-key"] != self.KEY or request.headers["Authorization"]:
            return self._error(401, "authentication_error", "invalid x-api-key")
        if not request.headers["anthropic-version"]:
            return self._error(400, "invalid_request_error", "anthropic-version: header is required")
        if request.path.startswith("/v1/models"):
            return _listed(["claude-sonnet-4-5"])
        if request.path != "/v1/messages":
            return self._error(404, "not_found_error", "Not found")
        self.requests.append(body := json.loads(request.body))
        blocks = [*body.get("tools", []), *body["system"], *(b for each in body["messages"] for b in each["content"])]
        if objection := self._objection(body, blocks):
            return self._error(400, "invalid_request_error", objection)
        events = self._events(self.script.popleft() if self.script else [{"type": "text", "text": "Hello."}], blocks)
        stream = "".join(f"event: {event['type']}\ndata: {json.dumps(event)}\n\n" for event in events)
        return 200, {"Content-Type": "text/event-stream"}, stream.encode()

    def _error(self, status, kind, message):
        return status, {}, {"type": "error", "error": {"type": kind, "message": message}}

    def _objection(self, body, blocks):
        used = [block["id"] for block in blocks if block.get("type") == "tool_use"]
        objections = {
            "Extra inputs are not permitted": set(body) - self.FIELDS,
            "Unexpected role": any(each["role"] not in ("user", "assistant") for each in body["messages"]),
            "text content blocks must contain non-whitespace text": any(not b.get("text", ".").strip() for b in blocks),
            "A maximum of 4 blocks with cache_control may be provided": sum("cache_control" in b for b in blocks) > 4,
            "tool_use.id: String should match pattern": not all(re.fullmatch(r"[\w-]+", each) for each in used),
            "tool_use ids were found without tool_result blocks": used
            != [block["tool_use_id"] for block in blocks if "tool_use_id" in block],
        }
        return next((words for words, applies in objections.items() if applies), None)

    def _usage(self, blocks):
        bare = [json.dumps(block | {"cache_control": None}, sort_keys=True) for block in blocks]
        marks = [at + 1 for at, block in enumerate(blocks) if "cache_control" in block]
        looked_at = (end for mark in marks for end in range(max(mark - 20, 0), mark + 1))
        hit = max((end for end in looked_at if tuple(bare[:end]) in self.cached), default=0)
        self.cached |= {tuple(bare[:mark]) for mark in marks}
        read, marked, whole = (len("".join(bare[:end])) // 4 for end in (hit, max(marks, default=0), len(bare)))
        written = marked - read
        return {"input_tokens": whole - marked, "cache_read_input_tokens": read, "cache_creation_input_tokens": written}

    def _events(self, content, blocks):
        yield {"type": "message_start", "message": {"content": [], "usage": self._usage(blocks) | {"output_tokens": 1}}}
        yield {"type": "ping"}
        for index, block in enumerate(content):
            if block["type"] == "error":
                yield block
                return
            opening, deltas = self._in_pieces(block)
            yield {"type": "content_block_start", "index": index, "content_block": block | opening}
            yield from ({"type": "content_block_delta", "index": index, "delta": delta} for delta in deltas)
            yield {"type": "content_block_stop", "index": index}
        reason = "tool_use" if content[-1]["type"] == "tool_use" else "end_turn"
        yield {"type": "message_delta", "delta": {"stop_reason": reason}, "usage": {"output_tokens": 15}}
        yield {"type": "message_stop"}

    def _in_pieces(self, block):
        def halves(kind, field, text):
            return [{"type": kind, field: half} for half in (text[:3], text[3:])]

        if block["type"] == "tool_use":
            return {"input": {}}, halves("input_json_delta", "partial_json", json.dumps(block["input"]))
        if block["type"] == "thinking":
            signed = {"type": "signature_delta", "signature": block["signature"]}
            return {"thinking": "", "signature": ""}, [*halves("thinking_delta", "thinking", block["thinking"]), signed]
        return {"text": ""}, halves("text_delta", "text", block["text"])
