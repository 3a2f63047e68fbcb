"""Text to unit vectors: by the local model, or by the endpoint that the `embedding` task is routed to."""

import hashlib
import time
from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np
from django.core.cache import cache
from numpy.typing import NDArray

from personas.database import release_connection
from personas.llm import local_embedder, routing, usage
from personas.llm.failures import CallFailed
from personas.llm.models import Task
from personas.llm.types import ModelError, ModelNotReady, Profile, Usage
from personas.text import clip, estimate_tokens

MAX_WIDTH = 4000  # the most that pgvector's HNSW takes
MAX_REMOTE_TOKENS = 400
Vectors = NDArray[np.float32]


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
            rows = self._remote(profile, [clip(text, MAX_REMOTE_TOKENS) or "." for text in texts])
        elif local_embedder.is_installed():
            rows = [local_embedder.embed(text).tolist() for text in texts]
        else:
            raise ModelNotReady("The local embedding model has not been fetched yet.")
        try:
            vectors = np.array(rows, dtype=np.float32)[:, :MAX_WIDTH]
        except (ValueError, TypeError, IndexError):
            raise ModelError(f"The embedder {self.name} returned vectors of mixed widths, or not numbers.") from None
        lengths = np.linalg.norm(vectors, axis=1, keepdims=True)
        if len(vectors) != len(texts) or not (np.isfinite(lengths).all() and lengths.all()):
            raise ModelError(f"The embedder {self.name} did not return one usable vector for each text.")
        return np.asarray(vectors / lengths)

    def mean_of(self, texts: Sequence[str]) -> Vectors:
        """Of small talk, it is what every vector has in common. Less that, no entry is near to everything."""
        key = f"mean-{hashlib.sha256(repr([self.name, texts]).encode()).hexdigest()}"
        return np.asarray(cache.get_or_set(key, lambda: self.embed(list(texts)).mean(axis=0), 7 * 24 * 3600))

    def _remote(self, profile: Profile, texts: list[str]) -> list[list[float]]:
        from personas.llm import client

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


def embedder_for(persona_id: int) -> Embedder:
    """Never a fallback or the default chat endpoint: their vectors would mean something else."""
    route = routing.route_for(Task.EMBEDDING, persona_id)
    return Embedder(persona_id, routing.profile_of(route.endpoint) if route else None)
