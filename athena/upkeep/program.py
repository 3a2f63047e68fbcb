"""Running one of Athena's own commands in another process."""

import subprocess
import sys
import time
from collections.abc import Callable, Sequence
from pathlib import Path
from tempfile import TemporaryDirectory

from athena.core.database import release_connection
from personas.errors import AthenaError

SECONDS_BETWEEN_REPORTS = 1


def command(*arguments: str) -> list[str]:
    return [sys.executable, "-P", "-m", "athena", *arguments]


def output_of(arguments: Sequence[str], report: Callable[[str], None]) -> str:
    """While it runs, its latest line of progress is reported each second."""
    with TemporaryDirectory() as folder:
        output, progress = Path(folder, "output"), Path(folder, "progress")
        with output.open("wb") as stdout, progress.open("wb") as stderr:
            process = subprocess.Popen(command(*arguments), stdin=subprocess.DEVNULL, stdout=stdout, stderr=stderr)
        try:
            while process.poll() is None:
                report(progress.read_text(errors="replace").strip().rpartition("\n")[2])
                release_connection()
                time.sleep(SECONDS_BETWEEN_REPORTS)
        finally:
            process.kill()
        if process.returncode:
            raise AthenaError(cause_in(progress.read_text(errors="replace"), process.returncode))
        return output.read_text()


def cause_in(output: str, status: int) -> str:
    """A command that fails says why in its last line. One that is killed says nothing."""
    last = output.strip().rpartition("\n")[2]
    return last.removeprefix("Error: ") if last.startswith("Error: ") else f"Its process ended with status {status}."
