"""Where OpenAI-compatible providers differ, as data."""

import re
from dataclasses import dataclass
from typing import Any


@dataclass(frozen=True)
class Quirks:
    max_tokens_field: str = "max_tokens"
    asks_for_usage: bool = True  # stream_options.include_usage
    wants_reasoning_back: bool = False  # reasoning_content on this turn's assistant messages
    has_system_role: bool = True
    has_json_schema: bool = True
    tool_call_id_length: int | None = None


@dataclass(frozen=True)
class Provider:
    sign: str  # searched for in "BASE_URL MODEL"
    quirks: Quirks


PROVIDERS = {
    "openai": Provider(r"api\.openai\.com|\.openai\.azure\.com", Quirks(max_tokens_field="max_completion_tokens")),
    "deepseek": Provider(r"deepseek", Quirks(wants_reasoning_back=True, has_json_schema=False)),
    "moonshot": Provider(r"moonshot|kimi", Quirks(wants_reasoning_back=True, has_json_schema=False)),
    "mistral": Provider(r"mistral|mixtral|ministral", Quirks(asks_for_usage=False, tool_call_id_length=9)),
    "generic": Provider(r"", Quirks()),
}

# A refusal that matches teaches us a quirk of that server, and the request is made again.
LESSONS: list[tuple[str, dict[str, Any]]] = [
    (r"stream_options|include_usage", {"asks_for_usage": False}),
    (r"max_tokens.*max_completion_tokens", {"max_tokens_field": "max_completion_tokens"}),
    (r"reasoning_content.*(must|missing|required)|missing.*reasoning_content", {"wants_reasoning_back": True}),
    (r"(system role|developer instruction).*not (supported|enabled)", {"has_system_role": False}),
    (r"response_format|json_schema", {"has_json_schema": False}),
    (
        r"(not|n't|no endpoints found that) supports? (tool|function)|enable-auto-tool-choice|tools param requires"
        r"|(tools?|function[ _]call\w*)\W[^.]{0,30}(not supported|unsupported|not enabled)"
        r"|(unsupported|unknown|unrecognized)[^.]{0,40}\btools\b",
        {"has_tools": False},
    ),
]

OVERFLOW = re.compile(
    r"context[ _](length|size|window)|too many tokens|(prompt|input|request) is too (long|large)|maximum context"
    r"|exceeds? the (max\w*|model's)[\w ]* (tokens|length)|range of input length",
    re.I,
)
STATED_WINDOW = re.compile(r"(?:maximum context length is|n_ctx\W+|available context size \(|tokens >) ?(\d{3,8})")

REASONING_FIELDS = ("reasoning_content", "reasoning")
REASONING_TAGS = ("think", "thinking", "thought", "reasoning", "seed:think")


def quirks_for(*, provider: str, base_url: str, model: str) -> Quirks:
    if provider:
        return PROVIDERS[provider].quirks
    return next(known.quirks for known in PROVIDERS.values() if re.search(known.sign, f"{base_url} {model}", re.I))


def lessons_in(refusal: str) -> list[dict[str, Any]]:
    return [change for sign, change in LESSONS if re.search(sign, refusal, re.I | re.S)]
