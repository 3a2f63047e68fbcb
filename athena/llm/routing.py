"""A task's endpoints: its route, else the stored default, else the environment's, else the local model."""

import json
from dataclasses import replace
from functools import cache
from typing import Any

from django.conf import settings
from django.db import transaction
from django.db.models import F, Q

from athena.core.encryption import decrypt, encrypt
from athena.core.phrases import phrase
from athena.core.table_cache import cached
from athena.core.text import parse_json
from athena.llm import lessons, local
from athena.llm.models import DEFAULT_CONTEXT_WINDOW, Endpoint, Route
from athena.llm.quirks import quirks_for
from athena.llm.types import ModelError, Profile
from personas.errors import Invalid


def profiles_for(task: str, persona_id: int, endpoint_id: int | None = None) -> list[Profile]:
    """The endpoint, then its fallback if it has one. `endpoint_id` is a chat's own, which takes the route's place."""
    if endpoint_id and (own := _endpoint(endpoint_id)):
        return [profile_of(each) for each in dict.fromkeys([own, *_stored_endpoints(task, persona_id)[1:]])]
    if stored := _stored_endpoints(task, persona_id):
        return [profile_of(endpoint) for endpoint in stored]
    if chosen := settings.ATHENA_ENVIRONMENT_ENDPOINT:
        return [_environment_profile(**chosen)]
    return [local.profile()]


def expected_profile(task: str, persona_id: int) -> Profile:
    """The model that `profiles_for` would give first, as far as is known without starting or calling anything."""
    if stored := _stored_endpoints(task, persona_id):
        return profile_of(stored[0])
    if chosen := settings.ATHENA_ENVIRONMENT_ENDPOINT:
        return Profile("environment", "", chosen["model"], "", chosen["context_window"] or DEFAULT_CONTEXT_WINDOW)
    return local.profile() if local.status().state == "ready" else Profile("local", "", "", "", DEFAULT_CONTEXT_WINDOW)


def describe(task: str, persona_id: int | None) -> tuple[str, str]:
    """(state, a sentence for the operator), without starting or calling anything."""
    if stored := _stored_endpoints(task, persona_id):
        return "configured", phrase("{} at the endpoint {!r}", stored[0].model, stored[0].name)
    if chosen := settings.ATHENA_ENVIRONMENT_ENDPOINT:
        return "configured", phrase("{} at the environment's endpoint", chosen["model"] or "The model")
    status = local.status()
    return status.state, status.detail


def profile_of(endpoint: Endpoint) -> Profile:
    return Profile(
        name=endpoint.name,
        base_url=endpoint.base_url,
        model=endpoint.model,
        api_key=decrypt(endpoint.encrypted_key),
        context_window=endpoint.context_window,
        max_output_tokens=endpoint.max_output_tokens,
        timeout_seconds=endpoint.timeout_seconds,
        has_tools=endpoint.has_tools,
        can_see=endpoint.can_see,
        has_inline_reasoning=endpoint.has_inline_reasoning,
        extra_body=endpoint.extra_body,
        prices=(
            endpoint.input_price,
            endpoint.input_price if endpoint.cached_price is None else endpoint.cached_price,
            endpoint.output_price,
        ),
        quirks=quirks_for(provider=endpoint.provider, base_url=endpoint.base_url, model=endpoint.model),
    )


def check_key(api_key: str) -> None:
    # An HTTP client would refuse such a header with an error that quotes it.
    if not (api_key.isascii() and api_key.isprintable()):
        raise Invalid(phrase("Holds a line break or a character that is not ASCII."), field="api_key")


def check_extra_body(value: Any) -> None:
    if not isinstance(value, dict):
        raise Invalid(phrase('Must be a JSON object, such as {"temperature": 0.8}.'), field="extra_body")
    try:
        parse_json(json.dumps(value))
    except Invalid as error:
        raise Invalid(error.cause, field="extra_body") from None


def check_fallback(endpoint: Endpoint | None, fallback: Endpoint | None) -> None:
    if fallback and fallback == endpoint:
        raise Invalid(phrase("An endpoint cannot be its own fallback. Choose another, or none."), field="fallback")


@transaction.atomic
def save_endpoint(endpoint: Endpoint, *, api_key: str | None = None) -> None:
    """With no `api_key` the stored one stays. What its refusals taught is forgotten, since it may no longer hold."""
    check_extra_body(endpoint.extra_body)
    if api_key is not None:
        check_key(api_key)
        endpoint.encrypted_key = encrypt(api_key)
    if endpoint.is_default:
        Endpoint.objects.exclude(pk=endpoint.pk).update(is_default=False)
    endpoint.save()
    lessons.forget(endpoint.name)


@cached(Route, Endpoint)
def route_for(task: str, persona_id: int | None) -> Route | None:
    routes = Route.objects.filter(Q(persona=None) | Q(persona=persona_id), task=task)
    return routes.select_related("endpoint", "fallback").order_by(F("persona_id").asc(nulls_last=True)).first()


@cached(Route, Endpoint)
def _stored_endpoints(task: str, persona_id: int | None) -> list[Endpoint]:
    if route := route_for(task, persona_id):
        return [endpoint for endpoint in dict.fromkeys([route.endpoint, route.fallback]) if endpoint]
    return list(Endpoint.objects.filter(is_default=True)[:1])


@cached(Endpoint)
def _endpoint(pk: int) -> Endpoint | None:
    return Endpoint.objects.filter(pk=pk).first()


def _environment_profile(*, base_url: str, api_key: str, model: str, context_window: int | None) -> Profile:
    check_key(api_key)
    profile = Profile("environment", base_url, model, api_key, context_window or DEFAULT_CONTEXT_WINDOW)
    model = model or _only_model(base_url, api_key)
    return replace(profile, model=model, quirks=quirks_for(provider="", base_url=base_url, model=model))


@cache
def _only_model(base_url: str, api_key: str) -> str:
    from athena.llm import client

    quirks = quirks_for(provider="", base_url=base_url, model="")
    models = client.list_models(Profile("environment", base_url, "", api_key, DEFAULT_CONTEXT_WINDOW, quirks=quirks))
    if len(models) != 1:
        raise ModelError(f"Set ATHENA_MODEL: OPENAI_BASE_URL offers {len(models)} models ({', '.join(models[:5])}).")
    return models[0]
