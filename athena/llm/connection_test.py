"""Trying an endpoint with one small request, and naming what is wrong with it."""

import re
import time
from contextlib import suppress
from dataclasses import dataclass, field, replace
from enum import StrEnum, auto

from athena.llm import completion
from athena.llm.embedders import Embedder
from athena.llm.failures import CallFailed
from athena.llm.models import Trial
from athena.llm.types import BudgetSpent, ModelError, Profile, Request

SECONDS = 30
_TOOL = {"name": "wave", "description": "Not needed now.", "parameters": {"type": "object", "properties": {}}}
_REQUEST = Request("This is a connection test.", "Say OK.", tools=[{"type": "function", "function": _TOOL}])
EMBEDDER = re.compile(r"embed|\b(bge|e5|gte)\b|minilm", re.I)


class Diagnosis(StrEnum):
    WORKS = auto()
    NO_MODEL_CHOSEN = auto()
    UNKNOWN_HOST = auto()
    CERTIFICATE = auto()
    UNREACHABLE = auto()
    TIMEOUT = auto()
    KEY = auto()
    CREDIT = auto()
    RATE = auto()
    MODEL = auto()
    ADDRESS = auto()
    PROVIDER = auto()
    BUDGET = auto()
    OTHER = auto()


@dataclass(frozen=True)
class Finding:
    cause: Diagnosis
    detail: str = ""  # the provider's own words, with the key taken out
    models: list[str] = field(default_factory=list)
    seconds: float = 0
    lacks_tools: bool = False
    smaller_window: int = 0  # what the server holds, if that is less than the endpoint's setting


def probe(profile: Profile) -> Finding:
    """With no model named it only asks which there are."""
    from athena.llm import client

    profile = replace(profile, timeout_seconds=min(profile.timeout_seconds, SECONDS), max_output_tokens=64)
    started, tried = time.monotonic(), [profile]

    def compose(as_called: Profile) -> Request:
        tried.append(as_called)
        return _REQUEST

    try:
        if not profile.model:
            return Finding(Diagnosis.NO_MODEL_CHOSEN, models=sorted(client.list_models(profile)))
        if EMBEDDER.search(profile.model):
            Embedder(None, profile).embed(["test"])
        else:
            completion.complete(
                completion.ModelJob(None, Trial.TEST, [profile], compose, is_awaited=True, is_retried=False)
            )
    except BudgetSpent as error:
        return Finding(Diagnosis.BUDGET, str(error))
    except CallFailed as failure:
        models: list[str] = []
        if profile.model and failure.status in (400, 404, 422):
            with suppress(ModelError):
                models = sorted(client.list_models(profile))
        return Finding(
            _cause_of(failure, is_unlisted=bool(models) and profile.model not in models), failure.cause, models
        )
    except ModelError as error:
        return Finding(Diagnosis.OTHER, str(error))
    window = tried[-1].context_window
    return Finding(
        Diagnosis.WORKS,
        seconds=time.monotonic() - started,
        lacks_tools=not tried[-1].has_tools,
        smaller_window=window if window < profile.context_window else 0,
    )


def _cause_of(failure: CallFailed, *, is_unlisted: bool) -> Diagnosis:
    def says(pattern: str) -> bool:
        return bool(re.search(pattern, failure.cause, re.I))

    status = failure.status or 0
    signs = {
        Diagnosis.CREDIT: status == 402 or says(r"insufficient.(quota|balance)|credit balance|arrearage|余额"),
        Diagnosis.KEY: failure.is_about_the_key or (status == 400 and says(r"api.key")),
        Diagnosis.RATE: status == 429,
        Diagnosis.MODEL: is_unlisted
        or (status in (400, 404) and says(r"\bmodel\b.*\b(not|exist)|(unknown|invalid) model")),
        Diagnosis.ADDRESS: status in (404, 405) or says("not an OpenAI|broke off"),
        Diagnosis.PROVIDER: status >= 500,
        Diagnosis.UNKNOWN_HOST: not status and says("name or service|nodename|name resolution|getaddrinfo|no address"),
        Diagnosis.CERTIFICATE: not status and says(r"\bSSL|certificate"),
        Diagnosis.TIMEOUT: not status and says("did not answer within"),
        Diagnosis.UNREACHABLE: not status and says("cannot be reached|connection failed"),
    }
    return next((cause for cause, is_so in signs.items() if is_so), Diagnosis.OTHER)
