"""Text to unit vectors: by the local model, or by the endpoint that the `embedding` task is routed to."""

import hashlib
import re
import time
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass, replace

import numpy as np
from django.core.cache import cache
from numpy.typing import NDArray
from redis import RedisError

from athena.core.database import release_connection
from athena.core.phrases import phrase
from athena.core.text import clip, estimate_tokens
from athena.llm import local_embedder, routing, usage
from athena.llm.failures import CallFailed
from athena.llm.models import Task
from athena.llm.types import ModelError, ModelNotReady, Profile, Usage

MAX_WIDTH = 4000  # the most that pgvector's HNSW takes
MAX_REMOTE_TOKENS = 400
BATCH_REMEMBERED_SECONDS = 24 * 3600
Vectors = NDArray[np.float32]
_STATED_BATCH = re.compile(r"(?:not be larger than|maximum allowed batch size) (\d{1,6})")  # DashScope, SiliconFlow


@dataclass(frozen=True)
class Embedder:
    persona_id: int | None
    profile: Profile | None  # None: the local model

    @property
    def name(self) -> str:
        """Vectors made under different names cannot be compared."""
        if self.profile is None:
            return local_embedder.REPOSITORY
        return f"{self.profile.model} at {self.profile.base_url} {self.profile.extra_body or ''}".strip()

    def embed(self, texts: list[str], *, seconds: float | None = None) -> Vectors:
        """The width is whatever comes back: nothing that a provider declares is trusted."""
        if self.profile:
            profile = replace(self.profile, timeout_seconds=seconds or self.profile.timeout_seconds)
            rows = self._in_batches(profile, [clip(text, MAX_REMOTE_TOKENS) or "." for text in texts])
        elif local_embedder.is_installed():
            rows = [local_embedder.embed(text).tolist() for text in texts]
        else:
            raise ModelNotReady(phrase("The local embedding model has not been fetched yet."))
        try:
            vectors = np.array(rows, dtype=np.float32)[:, :MAX_WIDTH]
        except (ValueError, TypeError, IndexError):
            raise ModelError(f"The embedder {self.name} returned vectors of mixed widths, or not numbers.") from None
        lengths = np.linalg.norm(vectors, axis=1, keepdims=True)
        if len(vectors) != len(texts) or not (np.isfinite(lengths).all() and lengths.all()):
            raise ModelError(phrase("The embedder {} did not return one usable vector for each text.", self.name))
        return np.asarray(vectors / lengths)

    def mean_of(self, texts: Sequence[str]) -> Vectors:
        """Of small talk, it is what every vector has in common. Less that, no entry is near to everything."""
        key = f"mean-{hashlib.sha256(repr([self.name, texts]).encode()).hexdigest()}"
        return np.asarray(cache.get_or_set(key, lambda: self.embed(list(texts)).mean(axis=0), 7 * 24 * 3600))

    def _in_batches(self, profile: Profile, texts: list[str]) -> list[list[float]]:
        """Providers word the refusal of a large batch in many ways, so any refused batch is tried again smaller."""
        key = f"batch-{hashlib.sha256(self.name.encode()).hexdigest()}"
        size, was_refused = len(texts), False
        if size > 1:
            with suppress(RedisError):
                size = cache.get(key, size)
        rows: list[list[float]] = []
        while texts:
            batch = texts[:size]
            try:
                rows += self._remote(profile, batch)
                texts = texts[size:]
            except CallFailed as failure:
                if failure.status not in (400, 413, 422) or len(batch) == 1:
                    raise
                size, was_refused = _smaller(len(batch), failure.cause), True
        if was_refused:  # only now is it known that the size was the cause, and not one of the texts
            with suppress(RedisError):
                cache.set(key, size, BATCH_REMEMBERED_SECONDS)
        return rows

    def _remote(self, profile: Profile, texts: list[str]) -> list[list[float]]:
        from athena.llm import client

        used = Usage(sum(map(estimate_tokens, texts)), 0, estimated=True)
        call = usage.reserve(
            persona_id=self.persona_id,
            task=Task.EMBEDDING,
            channel="",
            profile=replace(profile, max_output_tokens=0),
            prompt_tokens=used.prompt_tokens,
        )
        release_connection()
        started = time.monotonic()
        try:
            rows = client.embed(profile, texts)
        except CallFailed as failure:
            usage.settle(call, profile, used, failure, seconds=time.monotonic() - started)
            raise
        usage.settle(call, profile, used, None, seconds=time.monotonic() - started)
        return rows


def _smaller(refused: int, cause: str) -> int:
    stated = _STATED_BATCH.search(cause)
    return int(stated[1]) if stated and 0 < int(stated[1]) < refused else (refused + 1) // 2


def embedder_for(persona_id: int) -> Embedder:
    """Never a fallback or the default chat endpoint: their vectors would mean something else."""
    route = routing.route_for(Task.EMBEDDING, persona_id)
    return Embedder(persona_id, routing.profile_of(route.endpoint) if route else None)
