import json
import subprocess
import sys

import pytest

from tests.support.installation import ROOT


@pytest.mark.heavy("it plays sixteen days")
def test_a_fortnight_keeps_every_promise():
    played = subprocess.run([sys.executable, "-m", "benchmarks.fortnight"], cwd=ROOT, capture_output=True, text=True)
    assert played.stdout, played.stderr
    found = json.loads(played.stdout.splitlines()[-1])
    assert (found["faults"], played.returncode) == ([], 0)
    assert sum(found["times that she wrote first"].values()) >= 4
