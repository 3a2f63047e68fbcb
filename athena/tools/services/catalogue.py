"""Storing a service, and finding the one that a scene may use."""

import json
import re
from typing import Any

from django.db import transaction

from athena.core.encryption import encrypt
from athena.core.phrases import phrase
from athena.core.table_cache import cached
from athena.llm.routing import check_extra_body, check_key
from athena.mind.registry import Scene
from athena.tools.models import Service
from athena.tools.services.providers import PROVIDERS
from personas.errors import Invalid, NotFound


def service_in(scene: Scene, kind: str) -> Service | None:
    enabled = scene.once("services", _enabled)
    return enabled[kind] if kind in enabled and scene.is_on(f"service:{kind}") else None


@cached(Service)
def _enabled() -> dict[str, Service]:
    return {each.kind: each for each in Service.objects.filter(is_enabled=True)}


def stored(kind: str) -> Service:
    """Or an unsaved one that is off."""
    if kind not in PROVIDERS:
        raise NotFound(f"There is no service {kind!r}. They are: {', '.join(PROVIDERS)}.")
    return Service.objects.filter(kind=kind).first() or with_defaults(kind, next(iter(PROVIDERS[kind])))


def with_defaults(kind: str, provider: str) -> Service:
    if provider not in PROVIDERS[kind]:
        raise Invalid(f"Must be one of: {', '.join(PROVIDERS[kind])}.", field="provider")
    usual = PROVIDERS[kind][provider]
    return Service(kind=kind, provider=provider, base_url=usual.base_url, model=usual.model, voices=list(usual.voices))


@transaction.atomic
def save(kind: str, *, provider: str | None = None, api_key: str | None = None, **changes: Any) -> Service:
    """What is not given stays, unless the provider changes."""
    service = stored(kind)
    service = service if provider in (None, service.provider) else with_defaults(kind, provider or "")
    if "base_url" in changes:
        changes["base_url"] = changes["base_url"].rstrip("/")
        if service.encrypted_key and api_key is None and changes["base_url"] != service.base_url:
            raise Invalid(phrase("Enter it again, since the address has changed."), field="api_key")
    vars(service).update(changes)
    if api_key is not None:
        check_key(api_key)
        service.encrypted_key = encrypt(api_key)
    _check(service)
    service.save()
    return service


def _check(service: Service) -> None:
    fields = PROVIDERS[service.kind][service.provider].fields
    check_extra_body(service.extra_body)
    if "base_url" in fields and not re.fullmatch(r"https?://[^\s/@?#]+(/[^\s?#]*)?", service.base_url):
        raise Invalid(phrase("Must be an http(s) address."), field="base_url")
    for name in {"model", "voices"} & set(fields):
        if not getattr(service, name):
            raise Invalid("This is required.", field=name)
    if "workflow" in fields and (service.is_enabled or service.workflow):
        nodes = service.workflow.values() if isinstance(service.workflow, dict) else []
        if not nodes or not all(isinstance(node, dict) and isinstance(node.get("class_type"), str) for node in nodes):
            raise Invalid(phrase("Paste a workflow that ComfyUI saved with Export (API)."), field="workflow")
        if "{{prompt}}" not in json.dumps(service.workflow):
            raise Invalid("Write {{prompt}} where her description should go.", field="workflow")
