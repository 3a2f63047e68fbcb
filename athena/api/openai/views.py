import asyncio
import json
import time
import uuid
from collections.abc import AsyncIterator, Awaitable, Callable
from contextlib import suppress
from functools import wraps
from typing import Any

from channels.layers import get_channel_layer
from django.http import HttpRequest, HttpResponseBase, JsonResponse, StreamingHttpResponse
from django.views.decorators.csrf import csrf_exempt
from redis import RedisError

from athena.api import rates
from athena.api.errors import openai_error_body, status_of
from athena.api.openai import chores, requests, turns
from athena.api.openai.exchange import ChatExchange
from athena.api.openai.speakers import speaker_of
from athena.api.openai.turns import ChatAnswer, NoAnswer
from athena.api.serializers import MAX_CHAT_VALUES
from athena.core.database import in_database, then_releasing
from athena.core.text import parse_json
from channels_app import live, tokens
from channels_app.models import Token
from channels_app.tokens import Access
from personas.errors import AthenaError
from personas.models import Persona

LONGEST_SECONDS, KEEP_ALIVE_SECONDS = 900, 10
QUICKEST_LOOK, SLOWEST_LOOK = 0.02, 1.0
View = Callable[..., Awaitable[HttpResponseBase]]


def _refusal(status: int, code: str, message: str, param: str = "") -> JsonResponse:
    """The SDKs would otherwise retry by themselves, and each try would wake her."""
    return JsonResponse(
        openai_error_body(status, code, message, param), status=status, headers={"x-should-retry": "false"}
    )


def _route(method: str) -> Callable[[View], Any]:
    def decorate(view: View) -> View:
        @wraps(view)
        async def guarded(request: HttpRequest, **arguments: str) -> HttpResponseBase:
            access = await in_database(tokens.access_for)(
                request.headers.get("Authorization", "").partition(" ")[2].strip()
            )
            if access is None:
                return _refusal(
                    401, "invalid_api_key", "Give a token from `athena token NAME --scope client` as the API key."
                )
            if access.scope == Token.Scope.ADAPTER:
                return _refusal(403, "permission_denied", "A token of the scope 'adapter' does not reach this route.")
            if request.method != method:
                return _refusal(405, "method_not_allowed", f"Use {method}.")
            try:
                rates.spend(access)
                return await view(request, access, **arguments)
            except rates.TooOften as error:
                body = openai_error_body(429, error.code, str(error))
                return JsonResponse(body, status=429, headers={"Retry-After": str(error.retry_after)})
            except AthenaError as error:
                return _refusal(status_of(error), error.code, str(error), getattr(error, "field", ""))

        return csrf_exempt(guarded)

    return decorate


def _as_model(persona: Persona) -> dict[str, Any]:
    return {
        "id": persona.slug,
        "name": persona.name,
        "object": "model",
        "created": int(persona.created_at.timestamp()),
        "owned_by": "athena",
    }


@_route("GET")
async def models(request: HttpRequest, access: Access, slug: str = "") -> HttpResponseBase:
    if slug:
        return JsonResponse(_as_model(await in_database(access.get_persona)(slug.replace("\x00", "?"))))
    hers = (
        [access.persona]
        if access.persona
        else await in_database(list)(Persona.objects.only("slug", "name", "created_at"))
    )
    return JsonResponse({"object": "list", "data": list(map(_as_model, hers))})


@_route("POST")
async def completions(request: HttpRequest, access: Access) -> HttpResponseBase:
    asked = await asyncio.to_thread(lambda: requests.read(parse_json(request.body, most_values=MAX_CHAT_VALUES)))
    speaker = speaker_of(access, asked, request.headers)
    persona = await in_database(access.get_persona)(asked.model)
    if access.user:
        await in_database(access.reach)(asked.model, speaker.key)
    exchange = ChatExchange(persona, speaker, asked)
    head = {"id": f"chatcmpl-{uuid.uuid4().hex}", "created": int(time.time()), "model": persona.slug}
    if asked.is_streamed:
        headers = {"Cache-Control": "no-cache", "X-Accel-Buffering": "no"}
        return StreamingHttpResponse(_chunks(exchange, head), "text/event-stream", headers=headers)
    answer = [step async for step in _progress(exchange) if isinstance(step, ChatAnswer)][0]  # noqa: RUF015  (it must run to its end)
    await in_database(exchange.end)(answer, answer.text)
    choice = {"index": 0, "message": {"role": "assistant", "content": answer.text}, "finish_reason": "stop"}
    return JsonResponse(head | {"object": "chat.completion", "choices": [choice], "usage": answer.usage})


async def _progress(exchange: ChatExchange) -> AsyncIterator[str | ChatAnswer]:
    """Her drafts, an empty text now and then, and last her answer."""
    if chores.is_one(exchange.asked):
        chore = (chores.answer, exchange.persona, exchange.speaker, exchange.asked)
        yield await asyncio.wrap_future(chores.threads.submit(then_releasing, *chore))
        return
    layer: Any = get_channel_layer()
    # Each draft is whole, so one that comes before we listen is not missed.
    persona, key = exchange.persona, await in_database(exchange.begin)()
    group, ours, message_id = live.group_name(persona.pk, key), await layer.new_channel(), exchange.message_id
    deadline, pause, is_writing = time.monotonic() + LONGEST_SECONDS, QUICKEST_LOOK, False
    hearing = asyncio.ensure_future(layer.receive(ours))
    try:
        with suppress(RedisError, OSError):
            await layer.group_add(group, ours)
        while is_writing or (answer := await in_database(turns.answer_to)(message_id, persona.pk)) is None:
            if time.monotonic() > deadline:
                raise NoAnswer("She has not answered in time. The same request again will get her answer.")
            frame = {}
            if (await asyncio.wait([hearing], timeout=pause))[0]:
                frame, hearing = hearing.result().get("frame", {}), asyncio.ensure_future(layer.receive(ours))
            is_writing = bool(frame.get("text"))
            pause = SLOWEST_LOOK if is_writing else QUICKEST_LOOK if frame else min(pause * 2, SLOWEST_LOOK)
            yield frame.get("text", "")
        yield answer
    finally:
        hearing.cancel()
        with suppress(RedisError, OSError):
            await layer.group_discard(group, ours)


async def _chunks(exchange: ChatExchange, head: dict[str, Any]) -> AsyncIterator[str]:
    def event(**fields: Any) -> str:
        return f"data: {json.dumps(head | {'object': 'chat.completion.chunk'} | fields)}\n\n"

    def delta(finish_reason: str | None = None, **fields: str) -> str:
        return event(choices=[{"index": 0, "delta": fields, "finish_reason": finish_reason}])

    yield delta(role="assistant", content="")
    sent, sent_at = "", time.monotonic()
    try:
        async for step in _progress(exchange):
            text = (step.text if isinstance(step, ChatAnswer) else step).strip()
            # What was streamed cannot be taken back, so an answer that differs from it follows it whole.
            more = (
                text.removeprefix(sent)
                if text.startswith(sent)
                else f"\n\n{text}" * (isinstance(step, ChatAnswer) and bool(text))
            )
            if more or time.monotonic() - sent_at > KEEP_ALIVE_SECONDS:
                sent, sent_at = sent + more, time.monotonic()
                yield delta(content=more) if more else ": thinking\n\n"
            if isinstance(step, ChatAnswer):
                await in_database(exchange.end)(step, sent)
                yield delta("stop") + (event(choices=[], usage=step.usage) if exchange.asked.wants_usage else "")
    except AthenaError as error:
        yield f"data: {json.dumps(openai_error_body(503, error.code, str(error)))}\n\n"
    yield "data: [DONE]\n\n"
