"""Running one of Athena's own commands in another process."""

import os
import re
import subprocess
import sys
import time
from collections.abc import Callable, Sequence
from pathlib import Path
from tempfile import TemporaryDirectory

from athena.core.database import release_connection
from athena.core.phrases import MARK, PARENT_DECODES, decoded, phrase
from personas.errors import AthenaError

SECONDS_BETWEEN_REPORTS = 1


def command(*arguments: str) -> list[str]:
    return [sys.executable, "-P", "-m", "athena", *arguments]


def environment() -> dict[str, str]:
    """For a command whose output is read here. It then prints its phrases encoded."""
    return os.environ | {PARENT_DECODES: "1"}


def in_english(output: str) -> str:
    return re.sub(f"{MARK}.*", lambda found: decoded(found[0]), output)


def output_of(arguments: Sequence[str], report: Callable[[str], None]) -> str:
    """While it runs, its latest line of progress is reported each second."""
    with TemporaryDirectory() as folder:
        output, progress = Path(folder, "output"), Path(folder, "progress")
        with output.open("wb") as stdout, progress.open("wb") as stderr:
            process = subprocess.Popen(
                command(*arguments), stdin=subprocess.DEVNULL, stdout=stdout, stderr=stderr, env=environment()
            )
        try:
            while process.poll() is None:
                report(decoded(_last_line(progress.read_text(errors="replace"))))
                release_connection()
                time.sleep(SECONDS_BETWEEN_REPORTS)
        finally:
            process.kill()
        if process.returncode:
            raise AthenaError(cause_in(progress.read_text(errors="replace"), process.returncode))
        return output.read_text()


def cause_in(output: str, status: int) -> str:
    """A command that fails says why in its last line. One that is killed says nothing."""
    if (last := _last_line(output)).startswith("Error: "):
        return str(decoded(last.removeprefix("Error: ")))
    return phrase("Its process ended with status {}.", status)


def _last_line(output: str) -> str:
    return output.rstrip().rpartition("\n")[2]
