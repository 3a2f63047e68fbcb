"""An OpenAI-compatible server on loopback that answers from a script, and refuses what a strict provider would."""

import json
import threading
import time
from collections import deque
from dataclasses import dataclass, field
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from itertools import count

_call_ids = count()


@dataclass
class Answer:
    deltas: list = field(default_factory=list)
    status: int = 200
    body: object = None  # sent as plain JSON instead of a stream
    headers: dict = field(default_factory=dict)
    usage: dict | None = field(default_factory=lambda: {"prompt_tokens": 100, "completion_tokens": 10})
    finish_reason: str | None = "stop"
    is_cut: bool = False
    pause: float = 0  # between deltas
    gate: threading.Event | None = None  # the answer waits for it


def says(*pieces, **options):
    return Answer([{"content": piece} for piece in pieces], **options)


def tool_deltas(name, arguments, index=0):
    written = arguments if isinstance(arguments, str) else json.dumps(arguments, ensure_ascii=False)
    opening = {"index": index, "id": f"call_{next(_call_ids)}", "type": "function", "function": {"name": name}}
    size = max(len(written) // 20, 8)
    rest = [{"index": index, "function": {"arguments": written[at : at + size]}} for at in range(0, len(written), size)]
    return [{"tool_calls": [part]} for part in (opening, *rest)]


def calls(name, arguments, *, beside="", **options):
    return Answer([{"content": beside}, *tool_deltas(name, arguments)], finish_reason="tool_calls", **options)


def calls_several(*pairs):
    return Answer([delta for index, pair in enumerate(pairs) for delta in tool_deltas(*pair, index)])


def refuses(status, message, **headers):
    return Answer(status=status, body={"error": {"message": message}}, headers=headers)


def count_tokens(request):
    """Dearer than the product's own estimate, as a real tokenizer can be."""
    text = json.dumps([request["messages"], request.get("tools", [])], ensure_ascii=False)
    return int(sum(1 / 3.6 if character.isascii() else 1.1 for character in text))


def _objection(request):
    messages = request["messages"]
    roles = [message["role"] for message in messages]
    if "system" in roles[1:] or roles[roles[0] == "system"] != "user" or roles[-1] == "assistant":
        return "One system message, then a user message, and never an assistant message last."
    unanswered, seen = [], set()
    for earlier, message in zip([{"role": None}, *messages], messages, strict=False):
        if message["role"] == "tool":
            if not unanswered or unanswered.pop(0) != message["tool_call_id"]:
                return "A tool result has no call."
            continue
        if unanswered or message["role"] == earlier["role"]:
            return "Roles must alternate, and every call needs its result."
        for call in message.get("tool_calls", []):
            if not call["id"] or call["id"] in seen or not isinstance(json.loads(call["function"]["arguments"]), dict):
                return "A call needs an id of its own and an object of arguments."
            seen.add(call["id"])
            unanswered.append(call["id"])
    return "A call has no result." if unanswered else None


class ScriptedModel:
    def __init__(self, *, describes_aside=False):
        """A running server asks for a picture's description in the background, at a moment that no script can know."""
        self.describes_aside = describes_aside
        self.reset()
        self.server = ThreadingHTTPServer(("127.0.0.1", 0), _Handler)
        self.server.model = self
        self.url = f"http://127.0.0.1:{self.server.server_port}/v1"
        threading.Thread(target=self.server.serve_forever, args=[0.01], daemon=True).start()

    def reset(self):
        self.script = deque()
        self.default = says("Hello.")
        self.requests, self.keys, self.objections, self.overflows = [], [], [], 0
        self.window = None
        self.embed = None

    def close(self):
        self.server.shutdown()
        self.server.server_close()

    def will(self, *answers):
        """Each is an Answer, or a function from the request to one."""
        self.script.extend(answers)

    def answer(self, request):
        if self.describes_aside and request["messages"][0]["content"] in ("You describe pictures.", "你负责描述图片。"):
            return says("A picture.")
        self.requests.append(request)
        if objection := _objection(request):
            self.objections.append(objection)
            return refuses(400, objection)
        if self.window and count_tokens(request) + request.get("max_tokens", 0) > self.window:
            self.overflows += 1
            return refuses(400, f"This model's maximum context length is {self.window} tokens.")
        answer = self.script.popleft() if self.script else self.default
        return answer(request) if callable(answer) else answer

    def text_of(self, index=-1):
        """Everything that one request showed the model."""
        return "\n".join(part["text"] for part in self._parts(index) if part["type"] == "text")

    def pictures(self, index=-1):
        return [part["image_url"]["url"] for part in self._parts(index) if part["type"] == "image_url"]

    def _parts(self, index):
        for content in (message["content"] or "" for message in self.requests[index]["messages"]):
            yield from content if isinstance(content, list) else [{"type": "text", "text": content}]

    def tool_results(self, index=-1):
        messages = self.requests[index]["messages"]
        return [json.loads(message["content"]) for message in messages if message["role"] == "tool"]


class _Handler(BaseHTTPRequestHandler):
    def log_message(self, *_):
        pass

    def do_GET(self):
        is_list = self.path.endswith("/v1/models")
        self._send_json(Answer(body={"data": [{"id": "scripted"}]}) if is_list else refuses(404, "Not found"))

    def do_POST(self):
        model = self.server.model
        request = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
        if self.path.endswith("/embeddings"):
            data = [{"index": index, "embedding": model.embed(text)} for index, text in enumerate(request["input"])]
            self._send_json(Answer(body={"data": data}))
            return
        model.keys.append(self.headers["Authorization"])
        answer = model.answer(request)
        if answer.gate:
            answer.gate.wait(60)
        try:
            self._send_stream(answer) if answer.body is None else self._send_json(answer)
        except ConnectionError:  # the product gave up waiting, or was killed
            self.close_connection = True

    def _start(self, answer, content_type):
        self.send_response(answer.status)
        for name, value in {"Content-Type": content_type, **answer.headers}.items():
            self.send_header(name.replace("_", "-"), str(value))
        self.end_headers()

    def _send_json(self, answer):
        self._start(answer, "application/json")
        self.wfile.write(json.dumps(answer.body).encode())

    def _send_stream(self, answer):
        self._start(answer, "text/event-stream")
        for delta in answer.deltas:
            self._event({"choices": [{"index": 0, "delta": delta}]})
            time.sleep(answer.pause)
        if not answer.is_cut:
            self._event({"choices": [{"index": 0, "delta": None, "finish_reason": answer.finish_reason}]})
            self._event({"choices": [], "usage": answer.usage})
            self.wfile.write(b"data: [DONE]\n\n")

    def _event(self, chunk):
        self.wfile.write(f"data: {json.dumps(chunk, ensure_ascii=False)}\n\n".encode())
