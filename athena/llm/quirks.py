"""Where providers differ, as data."""

import re
from dataclasses import dataclass, field, replace
from typing import Any, Literal


@dataclass(frozen=True)
class Quirks:
    dialect: Literal["openai", "anthropic", "ollama"] = "openai"
    max_tokens_field: str = "max_tokens"
    asks_for_usage: bool = True  # stream_options.include_usage
    wants_reasoning_back: bool = False  # reasoning_content on this turn's assistant messages
    has_system_role: bool = True
    has_json_schema: bool = True
    tool_call_id_length: int | None = None
    reasons_with_tools: bool = True  # if not, tools go with reasoning_effort "none"
    wants_cache_marks: bool = False  # cache_control
    less_thinking: dict[str, Any] = field(default_factory=dict)  # the parameters that ask for it
    window_to_load: int = 0  # Ollama's num_ctx. It stays as it is when a refusal makes us send less


@dataclass(frozen=True)
class Provider:
    sign: str  # searched for in "BASE_URL MODEL"
    quirks: Quirks


PROVIDERS = {
    "openai": Provider(r"api\.openai\.com|\.openai\.azure\.com", Quirks(max_tokens_field="max_completion_tokens")),
    "anthropic": Provider(
        r"api\.anthropic\.com", Quirks(dialect="anthropic", has_json_schema=False, wants_cache_marks=True)
    ),
    "deepseek": Provider(r"deepseek", Quirks(wants_reasoning_back=True, has_json_schema=False)),
    "moonshot": Provider(r"moonshot|kimi", Quirks(wants_reasoning_back=True, has_json_schema=False)),
    "mistral": Provider(r"mistral|mixtral|ministral", Quirks(asks_for_usage=False, tool_call_id_length=9)),
    "generic": Provider(r"", Quirks()),
}

# What holds for a model or a host, whichever provider's quirks are followed. A later row wins.
ADDITIONS: list[tuple[str, dict[str, Any]]] = [
    (r"claude", {"wants_cache_marks": True}),
    (r" gpt-5\.6", {"reasons_with_tools": False}),  # not OpenRouter's openai/gpt-5.6, which goes by another API
    (r"gpt-5|gpt-oss|gemini| o\d", {"less_thinking": {"reasoning_effort": "low"}}),
    (r"deepseek|kimi|glm|doubao|claude", {"less_thinking": {"thinking": {"type": "disabled"}}}),
    (r"qwen|smollm3", {"less_thinking": {"chat_template_kwargs": {"enable_thinking": False}}}),
    (r"dashscope|siliconflow", {"less_thinking": {"enable_thinking": False}}),
    (r"openrouter", {"less_thinking": {"reasoning": {"effort": "low"}}}),
]

# A complaint about one tool's schema, or about tools together with something else, does not mean "no tools".
_ABOUT_TOOLS_AS_SUCH = r"\A(?!.*(reasoning_effort|schema|\.parameters|function_declarations|tools[\[.]\d)).*"

# A refusal that matches teaches us a quirk of that server, and the request is made again.
LESSONS: list[tuple[str, dict[str, Any]]] = [
    (r"stream_options|include_usage", {"asks_for_usage": False}),
    (r"max_tokens.*max_completion_tokens", {"max_tokens_field": "max_completion_tokens"}),
    (r"reasoning_content.*(must|missing|required)|missing.*reasoning_content", {"wants_reasoning_back": True}),
    (r"(system role|developer instruction).*not (supported|enabled)", {"has_system_role": False}),
    (r"response_format|json_schema", {"has_json_schema": False}),
    (r"tools with reasoning_effort", {"reasons_with_tools": False}),
    (r"cache_control", {"wants_cache_marks": False}),
    (
        _ABOUT_TOOLS_AS_SUCH
        + r"((not|n't|no endpoints found that) supports? (tool|function)|enable-auto-tool-choice|tools param requires"
        r"|(tools?|function[ _]call\w*)\W[^.]{0,30}(not supported|unsupported|not enabled)"
        r"|(unsupported|unknown|unrecognized)[^.]{0,40}\btools\b)",
        {"has_tools": False},
    ),
]

OVERFLOW = re.compile(
    r"context[ _](length|size|window)|too many tokens|(prompt|input|request) is too (long|large)|maximum context"
    r"|exceeds? (the )?(max\w*|model's)[\w ]* (tokens|length)|range of input length|exceeded model token limit"
    r"|prompt ?超长",
    re.I,
)
STATED_WINDOW = re.compile(
    r"(?:maximum context length is|n_ctx\W+|available context size \(|tokens >|model token limit:) ?(\d{3,8})"
)
# A 403 is also what moderation and a blocked region answer, and moderation quotes the chat.
ABOUT_THE_KEY = re.compile(
    r"\A(?!.*(moderation|flagged)).*(api.?key|authenticat|credential|(invalid|expired|revoked) (access )?(key|token)"
    r"|(key|token) (is |was |has |been )*(invalid|expired|revoked|disabled)|密钥|令牌)",
    re.I | re.S,
)

BROKEN_ENDINGS = ("error", "network_error", "insufficient_system_resource")  # values of finish_reason
REASONING_FIELDS = ("reasoning_content", "reasoning", "reasoning_text", "thinking", "thought", "reasoning_details")


def quirks_for(*, provider: str, base_url: str, model: str) -> Quirks:
    def fits(sign: str) -> bool:
        return bool(re.search(sign, f"{base_url} {model}", re.I))

    chosen = PROVIDERS[provider] if provider else next(known for known in PROVIDERS.values() if fits(known.sign))
    added = {name: value for sign, change in ADDITIONS if fits(sign) for name, value in change.items()}
    return replace(chosen.quirks, **added)


def lessons_in(refusal: str) -> list[dict[str, Any]]:
    return [change for sign, change in LESSONS if re.search(sign, refusal, re.I | re.S)]
