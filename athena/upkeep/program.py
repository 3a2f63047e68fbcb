"""Running one of Athena's own commands in another process."""

import sys


def command(*arguments: str) -> list[str]:
    return [sys.executable, "-P", "-m", "athena", *arguments]


def cause_in(output: str, status: int) -> str:
    """A command that fails says why in its last line. One that is killed says nothing."""
    last = output.strip().rpartition("\n")[2]
    return last.removeprefix("Error: ") if last.startswith("Error: ") else f"Its process ended with status {status}."
