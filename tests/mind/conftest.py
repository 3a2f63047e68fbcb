from datetime import UTC, datetime

import pytest
import time_machine

from tests.support.clock import Clock

MONDAY_NOON = datetime(2030, 3, 4, 12, tzinfo=UTC)


@pytest.fixture
def clock(persona):
    with time_machine.travel(MONDAY_NOON, tick=False) as traveller:
        yield Clock(traveller)
