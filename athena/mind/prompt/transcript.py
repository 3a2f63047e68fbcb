"""Making this turn's tool calls and results fit their budget."""

from collections.abc import Sequence
from dataclasses import replace

from athena.core.text import clip, estimate_tokens, quoted
from athena.llm.types import Exchange, Reply

LARGEST_RESULT = 6000
SMALLEST_RESULT = 80


def fit_exchanges(exchanges: Sequence[Exchange], tokens: int) -> list[Exchange]:
    """Shorten the older ones, then drop them whole, then shorten the latest: a result never loses its call."""
    fitted = [_shortened(exchange, LARGEST_RESULT) for exchange in exchanges]

    def excess() -> int:
        return sum(exchange.estimate_tokens() for exchange in fitted) - tokens

    for index in range(len(fitted) - 1):
        if excess() > 0:
            fitted[index] = _shortened(fitted[index], SMALLEST_RESULT, whole=True)
    while len(fitted) > 1 and excess() + SMALLEST_RESULT * 4 > fitted[-1].estimate_tokens():
        del fitted[0]
    if fitted and excess() > 0:
        latest = fitted[-1] = _shortened(fitted[-1], LARGEST_RESULT, whole=True)
        room = sum(map(estimate_tokens, latest.results)) - excess()
        fitted[-1] = _shortened(latest, max(room // len(latest.results), SMALLEST_RESULT))
    return fitted


def _shortened(exchange: Exchange, result_tokens: int, *, whole: bool = False) -> Exchange:
    reply = exchange.reply
    if whole:
        requests = [
            replace(request, arguments=quoted({"shortened": clip(request.arguments, SMALLEST_RESULT)}))
            if estimate_tokens(request.arguments) > SMALLEST_RESULT * 2
            else request
            for request in reply.tool_requests
        ]
        reply = Reply(clip(reply.text, SMALLEST_RESULT), clip(reply.reasoning, SMALLEST_RESULT), requests)
    return Exchange(reply, [clip(result, result_tokens) for result in exchange.results])
