"""One HTTP request to one endpoint. Only processes that call models import this: `openai` is slow to load."""

import json
import time
from collections.abc import Callable, Iterator
from contextlib import closing, contextmanager
from functools import lru_cache, partial
from typing import Any

import httpx2
import openai

from athena.core import network
from athena.core.network.headers import retry_after
from athena.core.phrases import phrase
from athena.llm import anthropic, ollama
from athena.llm.failures import CallFailed
from athena.llm.quirks import BROKEN_ENDINGS
from athena.llm.stream import DONE, Assembly, event_data, lines
from athena.llm.types import Profile, Reply

Reader = Callable[[dict[str, Any]], dict[str, Any]]

MAX_RESPONSE_BYTES = 32 * 1024 * 1024


@lru_cache(maxsize=32)
def _client(base_url: str, api_key: str) -> openai.OpenAI:
    # completion.py does the retrying, so that each is counted against the budget. With no key given the
    # package would send the environment's, which belongs to another provider.
    http_client = network.client(follow_redirects=True)
    return openai.OpenAI(base_url=base_url, api_key=api_key or "none", max_retries=0, http_client=http_client)


def chat(profile: Profile, body: dict[str, Any], assembly: Assembly, on_progress: Callable[[Reply], None]) -> None:
    """Fill the assembly, which the caller keeps so that a broken answer can still be counted."""
    deadline = time.monotonic() + profile.timeout_seconds
    url, body, as_chunk = _in_dialect(profile, body)
    with _failures_named(profile), _response(profile, url, body) as response:
        blocks = _bounded(response.iter_bytes(), deadline)
        kind = response.headers.get("content-type", "")
        is_whole = "json" in kind and "ndjson" not in kind
        for data in [b"".join(blocks)] if is_whole else lines(blocks) if "ndjson" in kind else event_data(blocks):
            if data == DONE:
                is_whole = True
            else:
                _add(assembly, data, as_chunk, profile)
                on_progress(assembly.reply)
    ending = assembly.reply.finish_reason
    if ending in BROKEN_ENDINGS or not (is_whole or ending):
        raise CallFailed(phrase("its answer broke off before the end"), profile)


def fetch(profile: Profile, url: str, body: dict[str, Any] | None = None) -> str:
    """A page of the server's own, outside its OpenAI layer. With a body it is a POST."""
    deadline = time.monotonic() + profile.timeout_seconds
    with _failures_named(profile), _response(profile, url, body) as response:
        return b"".join(_bounded(response.iter_bytes(), deadline)).decode(errors="replace")


def embed(profile: Profile, texts: list[str]) -> list[list[float]]:
    with _failures_named(profile):
        answer = _client(profile.base_url, profile.api_key).embeddings.create(
            model=profile.model,
            input=texts,
            encoding_format="float",
            extra_body=profile.extra_body,
            timeout=profile.timeout_seconds,
        )
    try:
        return [item.embedding for item in sorted(answer.data, key=lambda item: item.index or 0)]
    except (AttributeError, TypeError):
        raise CallFailed(phrase("its answer is not a list of embeddings"), profile) from None


def list_models(profile: Profile) -> list[str]:
    models = _client(profile.base_url, profile.api_key).models
    query = {"limit": 1000} if profile.quirks.dialect == "anthropic" else {}  # it lists 20 unless asked
    with _failures_named(profile):
        try:
            seconds = min(10, profile.timeout_seconds)
            listed = models.list(timeout=seconds, extra_headers=_headers(profile), extra_query=query)
            return [str(each.id) for each in listed.data or []]
        except (AttributeError, TypeError, ValueError):
            raise CallFailed(phrase("its answer is not an OpenAI list of models"), profile) from None


def _in_dialect(profile: Profile, body: dict[str, Any]) -> tuple[str, dict[str, Any], Reader]:
    """Where to send an OpenAI body, as what, and how to read each piece of the answer as an OpenAI chunk."""
    match profile.quirks.dialect:
        case "anthropic":
            return f"{profile.root_url}/v1/messages", anthropic.request_body(body), anthropic.Events().as_chunk
        case "ollama":
            return f"{profile.root_url}/api/chat", ollama.request_body(body, profile), ollama.as_chunk
    return "/chat/completions", body, lambda chunk: chunk


def _headers(profile: Profile) -> dict[str, str | openai.Omit]:
    if profile.quirks.dialect != "anthropic":
        return {}
    return {"x-api-key": profile.api_key, "anthropic-version": anthropic.VERSION, "Authorization": openai.omit}


def _response(profile: Profile, url: str, body: dict[str, Any] | None) -> closing[httpx2.Response]:
    """Its content is still to be read."""
    timeout = httpx2.Timeout(profile.timeout_seconds, connect=min(10, profile.timeout_seconds))
    options: openai.RequestOptions = {"timeout": timeout, "headers": _headers(profile)}
    client = _client(profile.base_url, profile.api_key)
    send: Callable[..., httpx2.Response] = client.get if body is None else partial(client.post, body=body)
    return closing(send(url, cast_to=httpx2.Response, options=options, stream=True))


def _add(assembly: Assembly, data: bytes, as_chunk: Reader, profile: Profile) -> None:
    try:
        chunk = json.loads(data)
        if chunk.get("error"):
            raise CallFailed(phrase("it reported {}", json.dumps(chunk["error"], ensure_ascii=False)), profile)
        assembly.add(as_chunk(chunk))
    except (ValueError, TypeError, AttributeError, KeyError, RecursionError):
        raise CallFailed(phrase("its answer is not an OpenAI chat completion"), profile) from None


def _bounded(blocks: Iterator[bytes], deadline: float) -> Iterator[bytes]:
    size = 0
    for block in blocks:
        size += len(block)
        if time.monotonic() > deadline or size > MAX_RESPONSE_BYTES:
            raise httpx2.ReadTimeout("The answer did not end.")
        yield block


@contextmanager
def _failures_named(profile: Profile) -> Iterator[None]:
    try:
        yield
    except openai.APIStatusError as error:
        cause = phrase("it answered {}: {}", error.status_code, error.response.text)
        raise CallFailed(cause, profile, error.status_code, retry_after(error.response.headers)) from None
    except (openai.APITimeoutError, httpx2.TimeoutException):
        raise CallFailed(phrase("it did not answer within {:g} s", profile.timeout_seconds), profile) from None
    except openai.APIConnectionError as error:
        cause = phrase("{} cannot be reached ({})", profile.base_url, error.__cause__)
        raise CallFailed(cause, profile, was_reached=False) from None
    except (httpx2.HTTPError, httpx2.InvalidURL, openai.OpenAIError) as error:
        raise CallFailed(phrase("the connection failed ({})", error), profile) from None
