"""The plain values that go into and come out of a model."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Any

from athena.core.text import estimate_tokens, quoted
from athena.llm.quirks import Quirks
from personas.errors import AthenaError

PICTURE_TOKENS = 1200  # about what providers charge for one of our size
CACHE_SURCHARGE = 0.25  # on input that is written to the cache, where a provider counts that


class ModelError(AthenaError):
    code = "model_error"
    is_outage = False  # the trouble is with the endpoint and not with this request, so the request may work later
    retry_after: float | None = None


class ModelUnavailable(ModelError):
    is_outage = True


class ModelNotReady(ModelError):
    """The local model is on its way. The work should wait, not fail."""


class BudgetSpent(AthenaError):
    code = "budget_spent"


@dataclass(frozen=True)
class Profile:
    """An endpoint as it is called: its settings, its quirks and what its refusals have taught us."""

    name: str
    base_url: str
    model: str
    api_key: str = field(repr=False)
    context_window: int
    max_output_tokens: int = 4096
    timeout_seconds: float = 120
    has_tools: bool = True
    has_inline_reasoning: bool = True
    can_see: bool = True
    extra_body: dict[str, Any] = field(default_factory=dict)
    quirks: Quirks = field(default_factory=Quirks)
    prices: tuple[float, float, float] = (0, 0, 0)  # of a million input, cached and output tokens
    extra_output_tokens: int = 0  # for a second try, after an answer was cut off

    @property
    def root_url(self) -> str:
        """Where a server's own API is, beside its OpenAI layer."""
        return self.base_url.rstrip("/").removesuffix("/v1")

    def cost_of(self, used: "Usage") -> float:
        fresh = used.prompt_tokens - used.cached_tokens + used.cache_written_tokens * CACHE_SURCHARGE
        counts = (fresh, used.cached_tokens, used.completion_tokens)
        return sum(count * price for count, price in zip(counts, self.prices, strict=True)) / 1e6

    @property
    def output_tokens(self) -> int:
        return min(self.max_output_tokens, self.context_window // 6) + self.extra_output_tokens

    @property
    def prompt_tokens(self) -> int:
        """The room for a prompt, less a margin because its size is only estimated."""
        return (self.context_window - self.output_tokens) * 9 // 10

    @property
    def plain_text_is_speech(self) -> bool:
        return not self.has_tools and not self.has_inline_reasoning


@dataclass(frozen=True)
class SignedThinking:
    """The thinking that led to a call. The endpoint that signed it wants it back unchanged, and no other takes it."""

    endpoint: str
    details: list[dict[str, Any]]  # as OpenRouter's reasoning_details


@dataclass
class ToolRequest:
    id: str = ""
    name: str = ""
    arguments: str = ""  # as the model wrote them; they may not be JSON
    extra_content: Any = None  # Gemini's thought signature, which it wants back
    thinking: SignedThinking | None = None


@dataclass(frozen=True)
class Usage:
    prompt_tokens: int
    completion_tokens: int
    cached_tokens: int = 0
    estimated: bool = False
    cache_written_tokens: int = 0


@dataclass
class Reply:
    text: str = ""
    reasoning: str = ""
    tool_requests: list[ToolRequest] = field(default_factory=list)
    finish_reason: str = ""
    usage: Usage | None = None

    def estimate_tokens(self) -> int:
        requests = "".join(request.name + request.arguments for request in self.tool_requests)
        return estimate_tokens(self.text + self.reasoning + requests)


@dataclass(frozen=True)
class Exchange:
    """One reply with tool calls, and a result for each. They are kept together so that neither is ever orphaned."""

    reply: Reply
    results: list[str]

    def estimate_tokens(self) -> int:
        return self.reply.estimate_tokens() + sum(estimate_tokens(result) + 20 for result in self.results)


@dataclass(frozen=True)
class Request:
    system: str
    user: str
    exchanges: list[Exchange] = field(default_factory=list)
    tools: list[dict[str, Any]] = field(default_factory=list)
    json_schema: dict[str, Any] | None = None
    pictures: Sequence[bytes] = ()  # JPEG
    lasting: int = 0  # how many characters of `user` the next turn will begin with too, so that they can be cached

    def estimate_tokens(self) -> int:
        exchanges = sum(exchange.estimate_tokens() for exchange in self.exchanges)
        return (
            estimate_tokens(self.system + self.user + quoted(self.tools))
            + exchanges
            + PICTURE_TOKENS * len(self.pictures)
            + 10
        )
