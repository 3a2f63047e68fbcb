"""Plays the fortnight, and ends with a non-zero status if a promise broke.

The server's code is restarted twice, and killed once while it waits for the model.
"""

import argparse
import json
import subprocess
import sys
import tempfile
from pathlib import Path
from typing import Any

from benchmarks.fortnight import scripted, story
from benchmarks.workbench import workbench
from tests.support.scripted_model import Answer, ScriptedModel

RESTARTS = [story.at(3, "22:05"), story.at(6, "01:55")]


class Run:
    def __init__(self, home: Path) -> None:
        self.home, self.was_killed = home, False

    def answer(self, request: dict[str, Any]) -> Answer:
        if "you noted this for today" in str(request) and not self.was_killed:
            self.was_killed = True
            self.process.kill()
        return scripted.answer(request)

    def play(self, days: int) -> None:
        end = story.at(days, "00:00")
        for until in [*(each for each in RESTARTS if each < end), end]:
            while True:
                command = [sys.executable, "-m", "benchmarks.fortnight.player", str(self.home), until.isoformat()]
                self.process = subprocess.Popen(command)
                if (status := self.process.wait()) >= 0:
                    break
            if status:
                raise SystemExit("The player failed.")


def _set_up(model_url: str) -> None:
    from athena.llm import routing
    from athena.llm.models import Endpoint
    from athena.upkeep import configuration

    endpoint = Endpoint(name="main", base_url=model_url, model="player", is_default=True, timeout_seconds=3600)
    routing.save_endpoint(endpoint, api_key="none")
    configuration.configure(None, {"time_zone": str(story.ZONE), "burst_seconds": 0})


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--model", help="The address of a model to play her. The log is printed, and nothing checked.")
    parser.add_argument("--days", type=int, default=story.DAYS, help="With --model.")
    parser.add_argument("--home", type=Path, help="An empty folder in which to keep the installation.")
    arguments, model = parser.parse_args(), ScriptedModel()
    with tempfile.TemporaryDirectory() as scratch, workbench(home := arguments.home or Path(scratch)):
        from benchmarks.fortnight import checks

        model.default = (run := Run(home)).answer
        _set_up(arguments.model or model.url)
        run.play(arguments.days)
        faults = [] if arguments.model else list(checks.faults(model.requests))
        print(*checks.log(), sep="\n", file=sys.stdout if arguments.model else sys.stderr)
        print(json.dumps(checks.figures() | {"faults": faults}, ensure_ascii=False))
    raise SystemExit(bool(faults))


if __name__ == "__main__":
    main()
