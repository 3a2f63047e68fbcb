import pytest

from personas.llm import gateway, routing
from personas.llm.models import Endpoint
from personas.llm.types import Request

TOOLS = [{"type": "function", "function": {"name": "look", "parameters": {"type": "object"}}}]


@pytest.fixture
def ask(persona, endpoint):
    def ask(task="reply", user="user", **fields):
        request = Request("system", user, **fields)
        return gateway.complete(
            gateway.Job(persona.pk, task, routing.profiles_for(task, persona.pk), lambda _: request)
        )

    return ask


def change(endpoint, **fields):
    Endpoint.objects.filter(pk=endpoint.pk).update(**fields)
