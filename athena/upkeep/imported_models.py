"""The models that come with a persona from another program."""

from collections.abc import Mapping

from django.core.exceptions import ValidationError
from django.utils.text import slugify

from athena.core.encryption import decrypt
from athena.core.phrases import phrase
from athena.llm import routing
from athena.llm.models import Endpoint, Route, Task
from personas.errors import Invalid
from personas.formats.foreign.converted import Provider
from personas.models import Persona
from personas.services import first_free


def route_to(persona: Persona, providers: Mapping[str, Provider]) -> None:
    """By task. They serve her alone, and the one for replies does whatever has none of its own."""
    for task in (Task.REPLY, Task.SUMMARY, Task.CONSOLIDATION, Task.DELEGATION, Task.VISION):
        if provider := providers.get(task) or providers.get(Task.REPLY):
            Route.objects.update_or_create(task=task, persona=persona, defaults={"endpoint": _endpoint_for(provider)})


def _endpoint_for(provider: Provider) -> Endpoint:
    for known in Endpoint.objects.filter(base_url=provider.base_url, model=provider.model):
        if decrypt(known.encrypted_key) == provider.api_key:
            return known
    stem = slugify(provider.name.replace("/", "-"))[:56] or "imported"
    endpoint = Endpoint(
        name=first_free(stem, set(Endpoint.objects.values_list("name", flat=True))),
        base_url=provider.base_url,
        model=provider.model,
        extra_body=provider.extra_body,
        input_price=provider.input_price,
        output_price=provider.output_price,
    )
    try:
        endpoint.full_clean()
    except ValidationError as error:
        raise Invalid(phrase("{}: {}", provider.name, error.messages[0])) from None
    routing.save_endpoint(endpoint, api_key=provider.api_key)
    return endpoint
