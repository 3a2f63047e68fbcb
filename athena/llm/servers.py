"""Ollama and LM Studio. Either may cut a long prompt without a word, so we ask what it is and what it holds."""

import hashlib
import json
import os
from contextlib import suppress
from dataclasses import dataclass, replace
from typing import Any

from athena.core import shared_cache
from athena.core.database import release_connection
from athena.llm.failures import CallFailed
from athena.llm.presets import PRESETS
from athena.llm.types import Profile

OLLAMA, LM_STUDIO = "Ollama", "LM Studio"
SECONDS = 3
UNLOADED_WINDOW = 4096  # what LM Studio gives a model that a request makes it load
# A model can be loaded anew with another window at any time. Another kind of server stays what it is.
SOON, LATER = 30, 3600
_HOSTED = tuple(url for url in PRESETS.values() if url.startswith("https:"))


@dataclass(frozen=True)
class ModelServer:
    name: str = ""  # empty: neither of the two
    window: int = 0  # for the model that was asked about; 0 if it does not say


@dataclass(frozen=True)
class Offer:
    name: str
    base_url: str
    models: list[str]


def fitted(profile: Profile) -> Profile:
    """The profile with the window that the server really has, and in Ollama's own dialect if it is Ollama."""
    if not profile.base_url.rstrip("/").endswith("/v1") or profile.base_url.startswith(_HOSTED):
        return profile
    server = _remembered(profile)
    window, quirks = min(profile.context_window, server.window or profile.context_window), profile.quirks
    if server.name == OLLAMA:
        less_thinking = {"think": "low" if "gpt-oss" in profile.model else False}  # gpt-oss cannot stop
        quirks = replace(quirks, dialect="ollama", window_to_load=window, less_thinking=less_thinking)
    return replace(profile, context_window=window, quirks=quirks)


def on_this_machine() -> list[Offer]:
    from athena.llm import client

    offers = []
    for base_url in os.environ.get("ATHENA_MODEL_SERVERS", f"{PRESETS[OLLAMA]} {PRESETS[LM_STUDIO]}").split():
        profile = Profile("nearby", base_url, "", "", 0, timeout_seconds=SECONDS)
        with suppress(CallFailed):
            if name := _identified(profile).name:
                offers.append(Offer(name, base_url, sorted(client.list_models(profile))))
    return offers


def _remembered(profile: Profile) -> ModelServer:
    key = "server:" + hashlib.sha256(f"{profile.base_url} {profile.model} {profile.api_key}".encode()).hexdigest()
    if known := shared_cache.read(key):
        return ModelServer(*known)
    release_connection()
    try:
        server = _identified(replace(profile, timeout_seconds=min(SECONDS, profile.timeout_seconds)))
    except CallFailed as failure:
        # The request itself will tell what is wrong. A server that is only starting is asked again at once.
        if failure.may_have_cost:
            shared_cache.write(key, ("", 0), SOON)
        return ModelServer()
    shared_cache.write(key, (server.name, server.window), SOON if server.name else LATER)
    return server


def _identified(profile: Profile) -> ModelServer:
    if _asked(profile, "/") == "Ollama is running":
        details = _json(_asked(profile, "/api/show", {"model": profile.model})) if profile.model else {}
        about = details.get("model_info") or {}
        return ModelServer(OLLAMA, about.get(f"{about.get('general.architecture')}.context_length", 0))
    listed = _json(_asked(profile, "/api/v0/models")).get("data")
    if not isinstance(listed, list) or not all(isinstance(each, dict) and "state" in each for each in listed):
        return ModelServer()
    windows = {each.get("id"): each.get("loaded_context_length") for each in listed}
    return ModelServer(LM_STUDIO, windows.get(profile.model) or UNLOADED_WINDOW)


def _asked(profile: Profile, path: str, body: dict[str, Any] | None = None) -> str:
    """Empty if the server has no such page."""
    from athena.llm import client

    try:
        return client.fetch(profile, profile.root_url + path, body)
    except CallFailed as failure:
        if failure.may_pass:
            raise
        return ""


def _json(text: str) -> dict[str, Any]:
    with suppress(ValueError):
        if isinstance(value := json.loads(text), dict):
            return value
    return {}
