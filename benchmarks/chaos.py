"""The chaos run of the tests, for longer and with every fault. It ends with a non-zero status if a promise broke."""

import argparse
import tempfile
from pathlib import Path

from tests.chaos.faults import FAULTS
from tests.chaos.running import Run


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--rounds", type=int, default=3, help="How often each fault comes.")
    parser.add_argument("--home", type=Path, help="An empty folder in which to keep the installation and its log.")
    arguments = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch:
        run = Run(arguments.home or Path(scratch), arguments.seed)
        found = run.go(list(FAULTS) * arguments.rounds)
    for name in FAULTS:
        print(f"{name}: answers again within {max(took for fault, took in run.resumed if fault == name):.0f} s")
    for name, figure in found.items():
        print(f"{name}: {figure}")
    raise SystemExit(any(found["wrong"].values()))


if __name__ == "__main__":
    main()
