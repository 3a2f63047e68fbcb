import pytest

from tests.chaos.faults import FAULTS
from tests.chaos.running import Run


@pytest.mark.heavy("it kills every process in turn, and waits for leases to run out")
def test_nothing_is_lost_or_done_twice_whatever_dies(tmp_path):
    found = Run(tmp_path, seed=1).go([name for name in FAULTS if name != "freeze a worker"])
    assert not any(found["wrong"].values()), found
    assert found["answered"] > found["cut off after an effect"]
    assert found["tools run"]
