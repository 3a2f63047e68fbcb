"""Separating what a model says from the reasoning, tool syntax and template tokens that it wrote into its text."""

import re
import uuid
from dataclasses import replace

from athena.core.text import storable
from athena.llm import written_calls
from athena.llm.schemas import wire_name
from athena.llm.types import Reply, Request, ToolRequest
from athena.llm.written_calls import UNREADABLE_CALL

_TAG = r"(?:\w{1,12}:)?(?:think|thinking|thoughts?|reasoning)"
_CHANNEL = r"(?:<\|start\|>assistant)?<\|channel\|>"
# How thinking begins and ends.
_THINKING = [
    (rf"<{_TAG}\s*>", rf"</{_TAG}\s*>"),
    (r"\[THINK\]", r"\[/THINK\]"),  # Mistral
    (r"◁think▷", r"◁/think▷"),  # Kimi
    (r"<\|(?:begin_of_thought|start_thinking)\|>", r"<\|(?:end_of_thought|end_thinking)\|>"),
    (r"<\|channel>thought", r"<channel\|>"),  # Gemma
    # gpt-oss, whose thinking ends where its answer or a call begins; and the same from a server that drops its tokens
    (rf"{_CHANNEL}(?:analysis|commentary)<\|message\|>(?!\{{)", rf"{_CHANNEL}final[^{{}}\n]{{0,30}}?<\|message\|>"),
    (r"\Aanalysis(?=(?-i:[A-Z]))", r"assistantfinal|(?:assistant|<\|channel\|>)\w{0,10} (?=to=functions\.)"),
]
_EDGE = re.compile("|".join(f"(?:{opening})|({closing})" for opening, closing in _THINKING), re.I)

_ROLE = r"(?:<\|(?:im_start|start|start_header_id|header_start)\|>|<start_of_turn>|<\|turn>)"
_ANOTHERS_TURN = re.compile(rf"{_ROLE}(?:user|system|tool)|<[|｜](?:user|observation)[|｜]>", re.I)
_TEMPLATE_TOKEN = re.compile(
    rf"{_ROLE}(?:assistant|model)|<[|｜][\w▁:.-]{{1,40}}[|｜]>|<(?:(?:start|end)_of_turn|[be]os|turn\||seed:[be]os)>"
    r"|\[/?INST\]|</s>\s*\Z|\A\s*<answer>|</answer>\s*\Z"
)
_FENCE = re.compile(r"\A```(?:json)?\s*(.*?)\s*```\Z", re.S)
_MAYBE_MARKUP = re.compile(r"<(?!\d|\s[^|｜‖│D])|◁|\[(?:[TtIA/]|\Z)|\A\s*(?:[{\[`]|analysis)|to=")


def split_reasoning(text: str) -> tuple[str, str]:
    """Return (speech, reasoning). Tool syntax is left in the speech, for `has_tool_syntax` to find."""
    speech, reasoning = _split(text)
    return speech if has_tool_syntax(speech) else _without_tokens(speech), reasoning


def has_tool_syntax(text: str) -> bool:
    return bool(written_calls.SYNTAX.search(text))


def safe_draft(text: str) -> str:
    """The part of unfinished speech that cannot turn out to be markup."""
    speech = _split(text)[0]
    doubt = _MAYBE_MARKUP.search(speech)
    return "" if "analysis".startswith(speech) else storable(speech[: doubt.start()] if doubt else speech)


def unfenced(text: str) -> str:
    return _FENCE.sub(r"\1", text.strip())


def tidy(raw: Reply, request: Request, *, is_document: bool = False) -> Reply:
    """Move inline reasoning and calls to their own fields. A document, such as a summary, may quote any markup."""
    text, inline_reasoning = _split(storable(raw.text))
    calls = raw.tool_requests
    if not is_document:
        text, written = written_calls.read(text, request)
        text, calls = _ANOTHERS_TURN.split(text)[0], calls or written
    reasoning = "\n".join(filter(None, [storable(raw.reasoning).strip(), inline_reasoning]))
    text = _TEMPLATE_TOKEN.sub("", text).strip()
    return replace(raw, text=text, reasoning=reasoning, tool_requests=_named(calls, request))


def _split(text: str) -> tuple[str, str]:
    """An end with no beginning ends reasoning that the chat template began."""
    speech: list[str] = []
    reasoning: list[str] = []
    position, inside = 0, False
    for edge in _EDGE.finditer(text):
        is_end = edge.lastindex is not None
        (reasoning if inside else speech).append(text[position : edge.start()])
        if is_end and not inside:
            reasoning += speech
            speech.clear()
        position, inside = edge.end(), not is_end
    (reasoning if inside else speech).append(text[position:])
    return "".join(speech).strip(), _TEMPLATE_TOKEN.sub("", "".join(reasoning)).strip()


def _without_tokens(speech: str) -> str:
    """A model that was not stopped at the end of its turn goes on to write the next speaker's."""
    return _TEMPLATE_TOKEN.sub("", _ANOTHERS_TURN.split(speech)[0]).strip()


def _named(calls: list[ToolRequest], request: Request) -> list[ToolRequest]:
    """Give every call an id of its own, and the name that its tool has here."""
    ours = {wire_name(tool["function"]["name"]): tool["function"]["name"] for tool in request.tools}
    named: list[ToolRequest] = []
    for call in calls:
        is_usable = call.id and all(call.id != earlier.id for earlier in named)
        call_id = storable(call.id) if is_usable else f"call_{uuid.uuid4().hex[:12]}"
        name = call.name.removeprefix("functions.").partition("<|")[0]
        name = ours.get(name) or re.sub(r"[^a-zA-Z0-9_-]", "_", name)[:64] or UNREADABLE_CALL
        named.append(replace(call, id=call_id, name=name, arguments=storable(call.arguments)))
    return named
