"""One HTTP request to one endpoint. Only processes that call models import this: `openai` is slow to load."""

import json
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import lru_cache
from typing import Any

import httpx2
import openai

from personas.llm.failures import CallFailed, retry_after
from personas.llm.stream import DONE, Assembly, event_data
from personas.llm.types import Profile, Reply

MAX_RESPONSE_BYTES = 32 * 1024 * 1024


@lru_cache(maxsize=32)
def _client(base_url: str, api_key: str) -> openai.OpenAI:
    # Retries are the gateway's, so that each is counted against the budget. With no key given the
    # package would send the environment's, which belongs to another provider.
    return openai.OpenAI(base_url=base_url, api_key=api_key or "none", max_retries=0)


def chat(profile: Profile, body: dict[str, Any], assembly: Assembly, on_progress: Callable[[Reply], None]) -> None:
    """Fill the assembly, which the caller keeps so that a broken answer can still be counted."""
    deadline = time.monotonic() + profile.timeout_seconds
    create = _client(profile.base_url, profile.api_key).chat.completions.with_streaming_response.create
    timeout = httpx2.Timeout(profile.timeout_seconds, connect=min(10, profile.timeout_seconds))
    with (
        _failures_named(profile),
        create(model=profile.model, messages=[], stream=True, extra_body=body, timeout=timeout) as response,
    ):
        blocks = _bounded(response.iter_bytes(), deadline)
        is_stream = "json" not in response.headers.get("content-type", "")
        is_whole = not is_stream
        for data in event_data(blocks) if is_stream else [b"".join(blocks)]:
            if data == DONE:
                is_whole = True
            else:
                _add(assembly, data, profile)
                on_progress(assembly.reply)
    if not (is_whole or assembly.reply.finish_reason):
        raise CallFailed("its answer broke off before the end", profile)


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
        raise CallFailed("its answer is not a list of embeddings", profile) from None


def list_models(profile: Profile) -> list[str]:
    with _failures_named(profile):
        try:
            return [
                str(each.id) for each in _client(profile.base_url, profile.api_key).models.list(timeout=10).data or []
            ]
        except (AttributeError, TypeError, ValueError):
            raise CallFailed("its answer is not an OpenAI list of models", profile) from None


def _add(assembly: Assembly, data: bytes, profile: Profile) -> None:
    try:
        chunk = json.loads(data)
        if chunk.get("error"):
            raise CallFailed(f"it reported {json.dumps(chunk['error'], ensure_ascii=False)}", profile)
        assembly.add(chunk)
    except (ValueError, TypeError, AttributeError, KeyError, RecursionError):
        raise CallFailed("its answer is not an OpenAI chat completion", profile) from None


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
        cause = f"it answered {error.status_code}: {error.response.text}"
        raise CallFailed(cause, profile, error.status_code, retry_after(error.response.headers)) from None
    except (openai.APITimeoutError, httpx2.TimeoutException):
        raise CallFailed(f"it did not answer within {profile.timeout_seconds:g} s", profile) from None
    except openai.APIConnectionError as error:
        cause = f"{profile.base_url} cannot be reached ({error.__cause__})"
        raise CallFailed(cause, profile, was_reached=False) from None
    except (httpx2.HTTPError, httpx2.InvalidURL, openai.OpenAIError) as error:
        raise CallFailed(f"the connection failed ({error})", profile) from None
