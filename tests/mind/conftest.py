from datetime import UTC, datetime

import pytest
import time_machine

from tests.support.clock import Clock
from tests.support.scripted_model import calls

MONDAY_NOON = datetime(2030, 3, 4, 12, tzinfo=UTC)
SILENCE = calls("persona_decide", {"action": "silence"})


@pytest.fixture
def clock(persona):
    with time_machine.travel(MONDAY_NOON, tick=False) as traveller:
        yield Clock(traveller)


@pytest.fixture
def decides(model, configure):
    configure(quiet_seconds=10**8)

    def decides(chat, text="Iris, please", **decision):
        model.will(calls("persona_decide", decision), SILENCE)
        chat.say(text)
        return model.tool_results()[0]

    return decides
