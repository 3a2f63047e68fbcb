import json
from datetime import timedelta

import pytest
from django.db.models import F

from athena.mind.models import Stimulus
from athena.upkeep import operations
from channels_app.models import Channel
from memory.consolidation import service
from tests.support.scripted_model import says


def keeps(**proposal):
    return says(json.dumps(proposal, ensure_ascii=False))


def chatter(chat, count):
    for number in range(count):
        chat.post(f"filler line {number} zzz", by="bob" if chat.kind == "group" else None)


def scroll_away(chat):
    """Push what was said out of her window, without waking her."""
    chatter(chat, 60)
    Stimulus.objects.filter(turn=None).delete()


def go_quiet():
    Channel.objects.update(last_message_at=F("last_message_at") - timedelta(hours=1))


def tend_all():
    """What beat and the background worker would do until nothing is due."""
    for _ in range(50):
        if not (due := service.due_channels()):
            return
        for channel_id in due:
            service.tend(channel_id)
    pytest.fail("Work stayed due.")


@pytest.fixture
def think_back(model):
    def think_back(chat, **proposal):
        model.will(keeps(**proposal))
        assert service.consolidate_now(chat.channel.pk)

    return think_back


@pytest.fixture
def operate(api):
    """Post to a route that answers with a receipt, do the work, and return the receipt."""

    def operate(route, **request):
        response = api.post(f"/api/v1/{route}/", {"persona": "iris"} | request)
        assert response.status_code == 202, response.json()
        operations.run(response.json()["operation"])
        return api.get(f"/api/v1/operations/{response.json()['operation']}/").json()

    return operate


@pytest.fixture
def recalled(api):
    def recalled(channel, query, **request):
        response = api.post("/api/v1/recall/", {"persona": "iris", "channel": channel, "query": query} | request)
        return response.json()["results"]

    return recalled
