"""Calling a service: counted first, bounded, and never repeated."""

import json
import time
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from typing import Any

import httpx2

from athena.core import network
from athena.core.database import release_connection
from athena.core.encryption import decrypt
from athena.core.language import tr, tr_phrase
from athena.core.phrases import phrase
from athena.core.text import parse_json
from athena.llm import usage
from athena.llm.failures import CallFailed
from athena.llm.types import Profile, Usage
from athena.tools.models import Service
from channels_app.models import Channel
from personas.errors import AthenaError, Invalid, OutcomeUnknown

MOST_BYTES = 32 << 20


class ServiceFailed(AthenaError):
    """It was not done."""

    code = "service_error"


class NoSuchRoute(ServiceFailed):
    """It answered 404 or 405."""


@dataclass(frozen=True)
class ServiceAnswer:
    content: bytes

    def at(self, *path: str | int) -> Any:
        try:
            value = parse_json(self.content)
            for step in path:
                value = value[step]
        except (Invalid, LookupError, TypeError):
            raise OutcomeUnknown(
                tr("The service's answer is not the JSON expected ({}).", ".".join(map(str, path)))
            ) from None
        return value


def _profile(service: Service) -> Profile:
    key, name = decrypt(service.encrypted_key), service.model or service.provider
    prices = (service.price * 1e6, 0, 0)
    return Profile(service.kind, service.base_url, name, key, 1, max_output_tokens=0, prices=prices)


@contextmanager
def counted(service: Service, persona_id: int, channel: Channel | None) -> Iterator[None]:
    profile, where = _profile(service), str(channel.key) if channel else ""
    call = usage.reserve(persona_id=persona_id, task=service.kind, channel=where, profile=profile, prompt_tokens=1)
    release_connection()
    started, failure = time.monotonic(), None
    try:
        yield
    except AthenaError as error:
        # Without its cause, which may quote what was asked.
        failure = CallFailed("the call failed", profile, was_reached=isinstance(error, OutcomeUnknown))
        raise
    finally:
        usage.settle(call, profile, Usage(1, 0), failure, seconds=time.monotonic() - started)


def request(
    service: Service, method: str, path: str, *, seconds: float = 60, most: int = MOST_BYTES, **options: Any
) -> ServiceAnswer:
    profile, deadline, body = _profile(service), time.monotonic() + seconds, bytearray()
    key = (
        {"X-Subscription-Token": profile.api_key}
        if service.provider == "brave"
        else {"Authorization": f"Bearer {profile.api_key}"}
    )
    options |= {"headers": key if profile.api_key else {}, "timeout": httpx2.Timeout(seconds, connect=10)}
    if "data" in options:  # a form holds only text
        options["data"] = {
            key: each if isinstance(each, str) else json.dumps(each) for key, each in options["data"].items()
        }
    try:
        with network.client() as client, client.stream(method, service.base_url + path, **options) as response:
            for block in response.iter_bytes():
                body += block
                if len(body) > most or time.monotonic() > deadline:
                    raise OutcomeUnknown(
                        tr("The service's answer took over {:g} seconds or {} MiB.", seconds, most >> 20)
                    )
    except (httpx2.ConnectError, httpx2.ConnectTimeout, httpx2.InvalidURL, httpx2.ProxyError) as error:
        raise ServiceFailed(
            phrase("The service cannot be reached: {}", CallFailed(str(error), profile).cause)
        ) from None
    except httpx2.HTTPError as error:
        raise OutcomeUnknown(tr_phrase("The service gave no whole answer ({}).", type(error).__name__)) from None
    if not response.is_success:
        cause = CallFailed(body[:2000].decode(errors="replace"), profile).cause  # with the key taken out
        refusal = NoSuchRoute if response.status_code in (404, 405) else ServiceFailed
        kind = OutcomeUnknown if response.is_server_error else refusal
        raise kind(phrase("The service answered {}: {}", response.status_code, cause))
    return ServiceAnswer(bytes(body))
