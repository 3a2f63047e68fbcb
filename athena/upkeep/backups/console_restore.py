"""A restore asked for in the console. It stops the web process, so a detached one runs it and notes how it ended.

The note is a file, since the database is being replaced. The process holds a lock for as long as it lives.
"""

import os
import re
import subprocess
import sys
from pathlib import Path
from typing import Annotated, Literal

from django.utils import timezone
from pydantic import AfterValidator, AwareDatetime, BaseModel, PlainSerializer, ValidationError

from athena.core.file_locks import is_held, lock_soon
from athena.core.phrases import decoded, encoded, phrase
from athena.home import Home
from athena.upkeep import program
from personas.errors import Conflict

RECOVERED = phrase("The restore is finished. `athena resume` starts her timers.")


class Attempt(BaseModel):
    file: str = ""  # with none, it is a recovery
    operator: str
    started_at: AwareDatetime
    state: Literal["running", "done", "failed", "unknown"] = "running"
    lines: Annotated[list[str], AfterValidator(decoded), PlainSerializer(encoded)] = []


def last(home: Home) -> Attempt | None:
    is_alive = is_held(_lock_file(home))  # first: the note is written before the lock is let go
    try:
        attempt = Attempt.model_validate_json(_note_file(home).read_bytes())
    except (FileNotFoundError, ValidationError):
        return None
    if attempt.state == "running" and not is_alive:
        attempt.state = "unknown"
    return attempt


def is_under_way(home: Home) -> bool:
    return is_held(_lock_file(home)) or is_held(home.run / "restore.lock")


def check_possible(home: Home) -> None:
    if not home.is_served:
        raise Conflict(phrase("These processes were started one by one. Stop them all, and use the command instead."))
    if is_under_way(home):
        raise Conflict(phrase("Another restore is under way."))


def begin(home: Home, *, operator: str, file: Path | None) -> None:
    with _lock_file(home).open("a") as lock:
        if not lock_soon(lock):
            raise Conflict(phrase("Another restore is under way."))
        _write(home, Attempt(file=file.name if file else "", operator=operator, started_at=timezone.now()))
        nowhere = subprocess.DEVNULL
        subprocess.run(
            [sys.executable, "-P", "-m", __name__, *([file] if file else [])],
            stdin=nowhere,
            stdout=nowhere,
            pass_fds=[lock.fileno()],
            start_new_session=True,
            check=True,
        )


def _attend(home: Home, file: str = "") -> None:
    attempt = Attempt.model_validate_json(_note_file(home).read_bytes())
    attempt.state, attempt.lines = _run("restore", file, "--yes") if file else _run("recover")
    if file and home.restoring.exists():  # it was killed, and nobody could reach a paused server to recover it
        _, lines = _run("recover")
        attempt.state = "done" if RECOVERED in lines else "failed"
        attempt.lines += lines
    _write(home, attempt)


def _run(*arguments: str) -> tuple[Literal["done", "failed"], list[str]]:
    ran = subprocess.run(
        program.command(*arguments),
        stdout=subprocess.PIPE,
        stderr=subprocess.STDOUT,
        errors="replace",
        env=program.environment(),
    )
    if ran.returncode:
        print(program.in_english(ran.stdout), file=sys.stderr)  # the server's log
        return "failed", [program.cause_in(ran.stdout, ran.returncode)]
    return "done", decoded(re.findall(".+", ran.stdout))  # `splitlines` would split at the mark


def _write(home: Home, attempt: Attempt) -> None:
    (draft := _note_file(home).with_suffix(".new")).write_text(attempt.model_dump_json())
    draft.replace(_note_file(home))


def _note_file(home: Home) -> Path:
    return home.run / "attended.json"


def _lock_file(home: Home) -> Path:
    return home.run / "attended.lock"


if __name__ == "__main__" and not os.fork():  # the parent leaves: the supervisor ends whatever descends from web
    _attend(Home.from_environment(), *sys.argv[1:])
