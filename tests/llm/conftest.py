import pytest

from athena.llm import completion, routing
from athena.llm.models import Endpoint
from athena.llm.types import Request

TOOLS = [{"type": "function", "function": {"name": "look", "parameters": {"type": "object"}}}]


@pytest.fixture
def ask(persona, endpoint):
    def ask(task="reply", user="user", **fields):
        request = Request("system", user, **fields)
        return completion.complete(
            completion.ModelJob(persona.pk, task, routing.profiles_for(task, persona.pk), lambda _: request)
        )

    return ask


def change(endpoint, **fields):
    Endpoint.objects.filter(pk=endpoint.pk).update(**fields)
